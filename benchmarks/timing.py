"""Running several sides in turn, and timing only the part that each one marks."""

import gc
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

FEWEST_ROUNDS, MOST_ROUNDS, SECONDS = 3, 15, 5


class Stopwatch:
    """Adds up the time spent inside `with`. `first` is true in a side's first round."""

    def __init__(self, first: bool = False) -> None:
        self.first = first
        self.seconds = 0.0

    def __enter__(self) -> None:
        # Nobody pays for the dirty pages or the garbage of what ran before.
        os.sync()
        gc.collect()
        self.seconds -= time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.seconds += time.perf_counter()
        try:
            yield
        finally:
            self.seconds -= time.perf_counter()


Side = Callable[[Stopwatch], None]


def race(rounds: int | None, *sides: Side) -> list[list[float]]:
    """Each side's times. With no number of `rounds`, quick work gets more of them than slow work."""
    times: list[list[float]] = [[] for _ in sides]
    deadline = time.monotonic() + SECONDS
    for number in range(rounds or MOST_ROUNDS):
        if not rounds and number >= FEWEST_ROUNDS and time.monotonic() > deadline:
            break
        # The order rotates, so that no side always follows the same one.
        for turn in range(len(sides)):
            index = (number + turn) % len(sides)
            sides[index](watch := Stopwatch(first=number == 0))
            times[index].append(watch.seconds)
    return times
