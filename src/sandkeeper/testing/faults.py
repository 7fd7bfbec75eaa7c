"""Making any adapter fail, time out, pause or die at a chosen call."""

import errno
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, NoReturn, TypeVar, cast

from sandkeeper.domain.errors import GitError

T = TypeVar("T")


class Died(BaseException):
    """Stands for the death of the process. Catch it in your test, outside the call that it ends."""


@dataclass(frozen=True)
class Call:
    """`str()` gives what patterns match: `disk.rename`, or for git its subcommand, as in `git.update-ref`."""

    port: str
    method: str
    args: tuple[Any, ...]

    def __str__(self) -> str:
        if self.port != "git":
            return f"{self.port}.{self.method}"
        words = self.args[1:]
        while words[0] == "-c":
            words = words[2:]
        return f"git.{words[0]}"


@dataclass
class Fault:
    """Acts just before the `nth` call that matches `pattern`, and if `lasting` before every later one."""

    action: Callable[[Call], object]
    pattern: str
    nth: int
    lasting: bool
    matched: int = 0
    fired: list[Call] = field(default_factory=list)
    reached: threading.Event = field(default_factory=threading.Event)
    resume: threading.Event = field(default_factory=threading.Event)


class Faults:
    """A plan of faults. Pass it as `Keeper(wrap=faults)`, or wrap one adapter with `faults("git", adapter)`."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.dead = False
        self._faults: list[Fault] = []
        self._lock = threading.Lock()

    def __call__(self, port: str, adapter: T) -> T:
        return cast(T, _Wrapped(self, port, adapter))

    def before(self, pattern: str, action: Callable[[Call], object], *, nth: int = 1, lasting: bool = False) -> Fault:
        """Do anything at a call, such as playing a rival process."""
        self._faults.append(fault := Fault(action, pattern, nth, lasting))
        return fault

    def fail(self, pattern: str = "*", *, nth: int = 1, lasting: bool = False, code: int = errno.EIO) -> Fault:
        return self.before(pattern, lambda call: _fail(call, "failed", code), nth=nth, lasting=lasting)

    def time_out(self, pattern: str = "*", *, nth: int = 1, lasting: bool = False) -> Fault:
        return self.before(pattern, lambda call: _fail(call, "timed out", errno.ETIMEDOUT), nth=nth, lasting=lasting)

    def interrupt(self, pattern: str = "*", *, nth: int = 1) -> Fault:
        """As Ctrl-C would."""

        def action(_: Call) -> None:
            raise KeyboardInterrupt

        return self.before(pattern, action, nth=nth)

    def die(self, pattern: str = "*", *, nth: int = 1) -> Fault:
        """Every later call is refused too, or `finally` blocks would clean up what a real kill leaves."""

        def action(_: Call) -> None:
            self.dead = True

        return self.before(pattern, action, nth=nth)

    def pause(self, pattern: str = "*", *, nth: int = 1) -> Fault:
        """Wait for the fault's `reached` event in another thread, and set its `resume` to go on."""
        fault = self.before(pattern, lambda _: fault.resume.wait(), nth=nth)
        return fault

    def _meet(self, call: Call) -> None:
        due = []
        with self._lock:
            self.calls.append(call)
            for fault in self._faults:
                if not self.dead and fnmatchcase(str(call), fault.pattern):
                    fault.matched += 1
                    if fault.matched == fault.nth or (fault.lasting and fault.matched > fault.nth):
                        due.append(fault)
        for fault in due:
            fault.fired.append(call)
            fault.reached.set()
            fault.action(call)
        if self.dead:
            raise Died(str(call))


def _fail(call: Call, how: str, code: int) -> NoReturn:
    cause = OSError(code, os.strerror(code))
    if call.port == "git":
        raise GitError(f"A git command {how}.") from cause
    raise cause


class _Wrapped:
    def __init__(self, faults: Faults, port: str, adapter: object) -> None:
        self._faults, self._port, self._adapter = faults, port, adapter

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._adapter, name)
        # Even a dead process has its files closed.
        if name == "close" or not callable(method):
            return method

        def call(*args: Any, **kwargs: Any) -> Any:
            self._faults._meet(Call(self._port, name, args))
            result = method(*args, **kwargs)
            return self._faults("stage", result) if (self._port, name) == ("stages", "open") else result

        return call
