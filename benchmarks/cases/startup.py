"""How quickly the command starts, and what it imports."""

import subprocess
import sys
from collections.abc import Iterator
from statistics import median

from benchmarks.checks import require
from benchmarks.rows import Row, timing
from benchmarks.scratch import Scratch
from benchmarks.shell import run
from benchmarks.timing import Side, Stopwatch, race
from sandkeeper import Keeper

HEAVY = {"git": "GitPython", "behave": "behave"}


def commands(scratch: Scratch, _size: int, rounds: int | None) -> Iterator[Row]:
    box = Keeper().create(repo := scratch.tiny("repo"), name="example")
    for words, answer in ((["--help"], "checkpoint"), (["list"], box.name), (["path", box.name], str(box.path))):
        args = ["-m", "sandkeeper", "-C", str(repo), *words]
        imported = _packages(args)
        heavy = [name for package, name in HEAVY.items() if package in imported]
        ours, bare = race(rounds, _side(args, answer), _side(["-c", "pass"], ""))
        work = f"{words[0]}, importing {' and '.join(heavy) or 'neither'}"
        ratio = f"{median(ours) / median(bare):.2f}x"
        yield Row(work, timing(ours), f"bare Python {timing(bare)}", ratio, "no GitPython, behave", not heavy)


def _side(args: list[str], answer: str) -> Side:
    def side(watch: Stopwatch) -> None:
        with watch:
            output = run(sys.executable, *args)
        require(answer in output.decode(), f"the command did not print {answer!r}")

    return side


def _packages(args: list[str]) -> set[str]:
    trace = subprocess.run([sys.executable, "-X", "importtime", *args], capture_output=True, text=True).stderr
    found = {line.rpartition("|")[2].strip().partition(".")[0] for line in trace.splitlines()}
    require("sandkeeper" in found, "Python did not list its imports")
    return found
