"""A sandbox's work is what differs from its **baseline**, and the baseline follows the sandbox's history.

It begins as the start. Each apply, land and sync leaves a **mark**: a checkpoint of the baseline from then on, with
the one before as its `previous`. The newest mark that still holds is the **anchor**, and the baseline is the anchor's
files moved onto the **foundation**: the newest commit under HEAD that is not the agent's.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from sandkeeper.checkpoints.checkpoint import Checkpoint, CheckpointKind
from sandkeeper.domain.workspace import digest

BEFORE_SYNCING = "before syncing"
_MARKERS = re.compile(rb"^(<{7,}|>{7,}) ", re.MULTILINE)


class Mark(StrEnum):
    """A mark's label. `RESUMED` is the baseline of the rescue from which a sandbox was made."""

    APPLIED = "applied"
    PARTLY_APPLIED = "applied in part"
    LANDED = "landed"
    SYNCED = "synced"
    RESUMED = "resumed"


class Anchor(NamedTuple):
    """A commit of the baseline's `files`, from when HEAD was at `head` and stood on `foundation`.

    Git cleans files by the commit that is checked out. That is `basis` if the files lack the agent's commits.
    """

    files: str
    head: str | None
    foundation: str | None
    basis: str | None = None


class Presence(NamedTuple):
    """The paths of a change, by whether some files still have it. One that was changed again is `unclear`."""

    present: Collection[str]
    absent: Collection[str]
    unclear: Collection[str]

    @property
    def remains(self) -> bool:
        return bool(self.present) or not self.absent


def anchor_of(mark: Checkpoint, start: Anchor) -> Anchor:
    foundation = start.foundation if mark.foundation is None else mark.foundation or None
    return Anchor(mark.commit, mark.head, foundation, foundation if mark.label == Mark.RESUMED else None)


def choose_anchor(
    start: Anchor, marks: Sequence[Checkpoint], undone: Collection[str], holds: Callable[[Checkpoint], bool]
) -> Anchor:
    """Find the newest mark that counts. `undone` are the sandbox's own operations; `holds` judges applies and lands."""
    unsynced = None
    for mark in marks:
        anchor = anchor_of(mark, start)
        if mark.label == Mark.SYNCED and mark.operation in undone:
            # A restore gave back the files, and left HEAD where it was.
            unsynced = (unsynced or anchor)._replace(files=str(mark.previous))
        elif unsynced or mark.operation in undone:
            continue
        elif mark.label in (Mark.SYNCED, Mark.RESUMED) or holds(mark):
            return anchor
    return unsynced or start


def undone(log: Sequence[Checkpoint]) -> set[str]:
    """Name the operations that `undo`, or a restore of an earlier checkpoint, took back. The log is newest first."""
    targets = {digest("restore", each.commit): at for at, each in enumerate(log)}
    # A rescue names the apply that took its work, whether or not that still stands.
    log = [replace(each, operation=None) if each.kind is CheckpointKind.RESCUE else each for each in log]
    standing, void, at = set(), set(), 0
    while at < len(log):
        if (entry := log[at]).commit not in void:
            standing.add(operation := entry.operation or "")
            void |= set() if entry.paths else {entry.undoes}
            at = max(at, targets.get(operation, at))
        at += 1
    return {each.operation for each in log if each.operation} - standing


def was_rewritten(moves: Sequence[str]) -> bool | None:
    """Tell from reflog subjects whether HEAD left a commit by rewriting it. None if only the files can say."""
    if any(move.startswith("checkout") for move in moves):
        return False
    verbs = {move.partition(":")[0] for move in moves}
    return True if "commit (amend)" in verbs and all(verb.startswith("commit") for verb in verbs) else None


def has_markers(text: bytes) -> bool:
    return bool(_MARKERS.search(text))
