"""Runs one command of a tool, and ends whatever that command started."""

import os
import resource
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

_OUTPUT_BYTES = 1 << 16
_QUOTED = 600
_SECONDS_TO_DIE = 5


class Process(NamedTuple):
    pid: int
    started: str
    """Tells it from a later process with the same id."""


class Call:
    """A running command. Leaving its `with` block kills what is still running of it."""

    def __init__(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str], log: Path, size_limit: int | None
    ) -> None:
        limit = partial(_limit_files, size_limit) if size_limit else None
        self._out, self._err = log.with_suffix(".out"), log.with_suffix(".err")
        self._seen: set[Process] = set()
        # Files, because a pipe stays open for as long as any descendant lives.
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self._child = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
                preexec_fn=limit,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def code(self) -> int | None:
        return self._child.poll()

    @property
    def answer(self) -> str:
        """The last line of its standard output."""
        return _tail(self._out).strip().rpartition("\n")[2]

    @property
    def output(self) -> str:
        return (_tail(self._out) + _tail(self._err)).strip()

    @property
    def last_words(self) -> str:
        return f"exit code {self.code}\n{self.output[-_QUOTED:]}".strip()

    def ends_within(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(seconds)
        return self.code is not None

    def terminate(self) -> None:
        """Send SIGTERM to its process group, as `timeout` does."""
        self._seen |= _descendants(self._child.pid)
        with suppress(ProcessLookupError):
            os.killpg(self._child.pid, signal.SIGTERM)

    def kill(self) -> None:
        """Kill it and its descendants, in whatever session, before any of them can react."""
        if self.code is None:
            os.kill(self._child.pid, signal.SIGSTOP)
            self._seen |= stop_descendants(self._child.pid)
            self._child.kill()
            # A Ctrl-C can leave Popen's lock taken, and a wait with no limit would then hang.
            self.ends_within(_SECONDS_TO_DIE)
        else:
            # A child that got the same SIGTERM may still be tidying up.
            _outlast(self._seen)
        kill_all(self._seen)
        self._seen = set()


def _limit_files(size: int) -> None:
    """A write past the limit fails, as on a full disk. By default it would also kill the writer."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    # A shell clears the mask for its children, and Python resets the handler, so each covers for the other.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGXFSZ})
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def stop_descendants(pid: int) -> set[Process]:
    stopped: set[Process] = set()
    # One may fork before it is stopped.
    while running := _descendants(pid) - stopped:
        _send(running, signal.SIGSTOP)
        stopped |= running
    return stopped


def kill_all(processes: set[Process]) -> None:
    """Return once they are dead, because until then they hold their locks."""
    _send(_alive(processes), signal.SIGKILL)
    _outlast(processes)


def _outlast(processes: set[Process]) -> None:
    """Polls, because only a parent can wait for a process."""
    deadline = time.monotonic() + _SECONDS_TO_DIE
    while _alive(processes) and time.monotonic() < deadline:
        time.sleep(0.005)


def _alive(processes: set[Process]) -> set[Process]:
    return processes and processes & {process for process, _ in _living()}


def _send(processes: set[Process], number: int) -> None:
    for process in processes:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(process.pid, number)


def _descendants(pid: int) -> set[Process]:
    table = list(_living())
    found: set[Process] = set()
    parents = {pid}
    while children := {process for process, parent in table if parent in parents} - found:
        found |= children
        parents = {child.pid for child in children}
    return found


def _living() -> Iterator[tuple[Process, int]]:
    """Every process but the zombies, with its parent's id."""
    rows = _from_proc() if os.path.exists("/proc/self/stat") else _from_ps()
    return ((Process(int(pid), started), int(parent)) for pid, state, parent, started in rows if state[0] != "Z")


def _from_proc() -> Iterator[list[str]]:
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError, IndexError):
            fields = Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2].decode().split()
            yield [pid, fields[0], fields[1], fields[19]]


def _from_ps() -> Iterator[list[str]]:  # pragma: no cover (macOS)
    command = ["ps", "-A", "-o", "pid=", "-o", "stat=", "-o", "ppid=", "-o", "lstart="]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ps:
        rows = [line.split(None, 3) for line in ps.communicate()[0].splitlines()]
    return (row for row in rows if int(row[0]) != ps.pid)


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _OUTPUT_BYTES))
        return os.fsdecode(file.read())
