"""In-memory stand-ins for the clock and the source of ids."""

import itertools
import time

from sandkeeper.domain.settings import Duration, parse_duration


class FakeClock:
    """Runs with the real time, since files are stamped with that, but can jump."""

    def __init__(self) -> None:
        self._offset = 0.0

    def now(self) -> float:
        return time.time() + self._offset

    def advance(self, duration: Duration) -> None:
        self._offset += parse_duration(duration, "The duration")

    def rewind(self, duration: Duration) -> None:
        self._offset -= parse_duration(duration, "The duration")


class FakeIds:
    """Counts up from `start`. Give one to every `Keeper` that shares a state directory."""

    def __init__(self, start: int = 1) -> None:
        self._numbers = itertools.count(start)

    def new(self) -> str:
        # Backwards, because a sandbox's default name is the first half of its id.
        return f"{next(self._numbers):016x}"[::-1]
