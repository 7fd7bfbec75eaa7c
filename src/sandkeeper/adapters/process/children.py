"""Waiting for a child in its own process group, and ending that group."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from sandkeeper.domain.errors import UnsupportedError
from sandkeeper.domain.interruption import check_interruption

# Variables with which an outer git, such as the one running a hook, would point ours at its repository.
_LOCATING = (
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_OF_ITS_COMMIT = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE", "GIT_REFLOG_ACTION")
_POLL = 0.05
_GRACE = 2.0
# In place of the exit status of a child that somebody else reaped. `Popen` would take that for a success.
_LOST = 256


class OutOfTimeError(TimeoutError):
    """`output` is what the child had written by then."""

    output: tuple[bytes, ...]


def outer_gits_variables() -> tuple[str, ...]:
    """Name what a git that runs us as its hook has set for its own work. It gives its commit's date with an `@`."""
    in_hook = "GIT_EXEC_PATH" in os.environ and os.environ.get("GIT_AUTHOR_DATE", "").startswith("@")
    return (*_LOCATING, *(_OF_ITS_COMMIT if in_hook else ()))


def converse(
    child: "subprocess.Popen[bytes]", data: bytes, timeout: float | None, hear: Callable[[bytes], None] | None = None
) -> tuple[bytes, bytes]:
    """Feed `data` and collect the output until the child exits, or raise `OutOfTimeError`. `hear` follows its errors.

    `Popen.communicate` cannot be interrupted, and waits for any background job that kept a pipe open.
    """
    deadline = None if timeout is None else time.monotonic() + timeout
    output: dict[IO[bytes] | None, list[bytes]] = {child.stdout: [], child.stderr: []}
    unsent = memoryview(data)

    def check() -> None:
        check_interruption()
        if deadline is not None and time.monotonic() > deadline:
            error = OutOfTimeError(f"No end after {timeout:g} seconds.")
            error.output = tuple(b"".join(output[pipe]) for pipe in (child.stdout, child.stderr))
            raise error

    with selectors.PollSelector() as selector:
        for pipe in (child.stdin, child.stdout, child.stderr):
            if pipe:
                os.set_blocking(pipe.fileno(), False)
                selector.register(pipe, selectors.EVENT_WRITE if pipe is child.stdin else selectors.EVENT_READ, pipe)
        while selector.get_map():
            check()
            exited = _has_exited(child)
            ready = selector.select(0 if exited else _POLL)
            for key, _ in ready:
                if key.data is child.stdin:
                    unsent = _send(key.fd, unsent)
                    done = not unsent
                else:
                    output[key.data].append(chunk := os.read(key.fd, 1 << 20))
                    done = not chunk
                    if hear and key.data is child.stderr:
                        hear(chunk)
                if done:
                    selector.unregister(key.fd)
                    key.data.close()
            if exited and not ready:
                _close_pipes(child)
                break
    pause = 0.00005
    while not _has_exited(child):
        check()
        time.sleep(pause)
        pause = min(pause * 1.5, _POLL)
    if child.returncode == _LOST:
        raise UnsupportedError(
            "The exit status of a process was lost, so nobody knows whether it succeeded.",
            "The program that calls sandkeeper must not ignore SIGCHLD, or wait for children that it did not start.",
        )
    return b"".join(output[child.stdout]), b"".join(output[child.stderr])


def _has_exited(child: "subprocess.Popen[bytes]") -> bool:
    """`Popen.poll` takes a lock. A `KeyboardInterrupt` can leave that taken, and every later wait would then hang."""
    if child.returncode is None:
        try:
            pid, status = os.waitpid(child.pid, os.WNOHANG)
        except ChildProcessError:
            child.returncode = _LOST
        else:
            child.returncode = os.waitstatus_to_exitcode(status) if pid else None
    return child.returncode is not None


def _send(fd: int, data: memoryview) -> memoryview:
    try:
        return data[os.write(fd, data) :] if data else data
    except BrokenPipeError:
        return data[:0]


def end_group(child: "subprocess.Popen[bytes]") -> None:
    """TERM, then KILL, whatever is left of the child's group, and close its pipes."""
    for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        deadline = time.monotonic() + _GRACE
        with suppress(ProcessLookupError, PermissionError):
            for number in signals:
                os.killpg(child.pid, number)
        while (not _has_exited(child) or _group_lives(child.pid)) and time.monotonic() < deadline:
            time.sleep(0.005)
        if _has_exited(child) and not _group_lives(child.pid):
            break
    _close_pipes(child)


def _close_pipes(child: "subprocess.Popen[bytes]") -> None:
    for pipe in (child.stdin, child.stdout, child.stderr):
        if pipe:
            pipe.close()


def _group_lives(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except (ProcessLookupError, PermissionError):
        return False
    import psutil

    # In a container whose first process reaps nobody, a dead orphan stays in its group for ever.
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return True
    return False
