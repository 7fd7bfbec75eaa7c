"""Scanning many live sandboxes."""

import resource
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.checks import require
from benchmarks.memory import peak
from benchmarks.rows import Row, allowed_growth, at_most
from benchmarks.scratch import Scratch
from benchmarks.timing import Side, Stopwatch, race
from sandkeeper import Keeper
from sandkeeper.testing import Faults


def live(scratch: Scratch, many: int, rounds: int | None) -> Iterator[Row]:
    few = max(1, many // 10)
    # Each held sandbox keeps a file open.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * many + 256), hard))
    large, small = scratch.tiny("many"), scratch.tiny("few")
    with ExitStack() as stack:
        _fill(stack, large, many)
        _fill(stack, small, few)
        ours, tenth = race(rounds, _side(large, many), _side(small, few))
        memory = peak(f"Keeper(home={str(_home(large))!r}).scan(path)", large)
        calls, fewer = _git_calls(large), _git_calls(small)
    work = f"{many:,} live sandboxes"
    yield at_most(work, ours, f"{few:,} of them", tenth, times=allowed_growth(few, many), peak=memory)
    # The repository itself may need git, so what counts is whether more sandboxes need more.
    each = f"{(calls - fewer) / max(1, many - few):g} each"
    yield Row(f"git processes, {work}", str(calls), f"{few:,} of them {fewer}", each, "0 each", calls <= fewer)


def _home(repo: Path) -> Path:
    return repo.with_suffix(".state")


def _fill(stack: ExitStack, repo: Path, count: int) -> None:
    """Half are held and half are kept, because each kind is judged alive in its own way."""
    keeper = Keeper(home=_home(repo))

    def make(number: int) -> None:
        if number % 2:
            keeper.create(repo)
        else:
            # Letting go is much quicker than removing, and the case's directory is deleted whole.
            stack.callback(keeper.sandbox(repo).__enter__().keep)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(make, range(count)))


def _side(repo: Path, count: int) -> Side:
    keeper = Keeper(home=_home(repo))

    def side(watch: Stopwatch) -> None:
        with watch:
            scan = keeper.scan(repo)
        found = sum(each.kind == "sandbox" for each in scan.kept)
        require(found == count, f"the scan found {found} live sandboxes of {count}")

    return side


def _git_calls(repo: Path) -> int:
    Keeper(home=_home(repo), wrap=(faults := Faults())).scan(repo)
    return sum(call.port == "git" for call in faults.calls)
