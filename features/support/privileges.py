"""Root without its power to ignore permissions."""

import ctypes
import os
from contextlib import contextmanager

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_GET_SECUREBITS, _PR_SET_SECUREBITS = 27, 28
_SECBIT_NOROOT, _SECBIT_NO_SETUID_FIXUP = 1, 4
_CAPABILITY_VERSION_3 = 0x20080522


def _call(name, *arguments):
    if (result := getattr(_LIBC, name)(*arguments)) < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


@contextmanager
def unprivileged():
    """This thread uses none of its capabilities, and nor does any thread or program that it starts."""
    # Effective, permitted and inheritable, for the low capabilities and then for the high ones.
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), ctypes.c_uint32 * 6
    _call("capget", header, held := sets())
    bits = _call("prctl", _PR_GET_SECUREBITS, 0, 0, 0, 0)
    # Or root would be given them all again, in each program that it starts and in each call to access().
    _call("prctl", _PR_SET_SECUREBITS, bits | _SECBIT_NOROOT | _SECBIT_NO_SETUID_FIXUP, 0, 0, 0)
    try:
        _call("capset", header, sets(0, *held[1:3], 0, *held[4:]))
        yield
    finally:
        _call("capset", header, held)
        _call("prctl", _PR_SET_SECUREBITS, bits, 0, 0, 0)
