"""The optional extension. Python takes its lock back after each system call, so only with this do threads pay."""

import os

try:
    from sandkeeper.adapters import _speedups as native
except ImportError:  # pragma: no cover
    native = None  # type: ignore[assignment]

__all__ = ["native", "threads"]


def threads(directories: int) -> int:
    return min(os.cpu_count() or 1, 4) if native and directories > 32 else 1
