"""Every case, and the sizes at which it runs."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from benchmarks.cases import checkpoints, extents, footprint, sandboxes, scanning, startup
from benchmarks.rows import Row
from benchmarks.scratch import Scratch


class Case(NamedTuple):
    """`run` takes a size and a number of rounds. The scaling rule is applied to the first row at each size."""

    name: str
    run: Callable[[Scratch, int, int | None], Iterator[Row]]
    sizes: Callable[[Namespace], Sequence[int]] = lambda options: options.sizes


CASES = (
    Case("sandbox-spare", sandboxes.from_spare),
    Case("sandbox-fresh", sandboxes.fresh),
    Case("copy", sandboxes.copied),
    Case("copy-extents", extents.shared, lambda _: [200]),
    Case("checkpoint", checkpoints.after_edits),
    Case("checkpoint-untracked", checkpoints.beside_untracked, lambda options: [options.untracked]),
    Case("checkpoint-first", checkpoints.first, lambda options: [options.untracked]),
    Case("restore", checkpoints.restore),
    Case("apply", checkpoints.apply),
    Case("scan", scanning.live, lambda options: [options.sandboxes]),
    Case("memory-files", footprint.many_files, lambda options: options.sizes[-1:]),
    Case("memory-size", footprint.large_file, lambda options: [options.large_file]),
    Case("startup", startup.commands, lambda _: [1]),
)
