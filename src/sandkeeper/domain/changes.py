"""Differences between two sets of files."""

from dataclasses import dataclass
from typing import NamedTuple

from sandkeeper.domain.checkpoint import Skipped
from sandkeeper.domain.workspace import to_text

EXECUTABLE, SYMLINK, GITLINK = "100755", "120000", "160000"


class Entry(NamedTuple):
    mode: str
    blob: str


@dataclass(frozen=True)
class Change:
    """`status` is `added`, `modified` or `deleted`. A rename is a deletion and an addition."""

    path: str
    status: str


@dataclass(frozen=True)
class Edit:
    """A change with what is needed to make it. None stands for no file."""

    path: str
    old: Entry | None
    new: Entry | None

    @property
    def change(self) -> Change:
        return Change(self.path, "added" if not self.old else "modified" if self.new else "deleted")

    @property
    def is_submodule(self) -> bool:
        return any(entry and entry.mode == GITLINK for entry in (self.old, self.new))


@dataclass(frozen=True)
class Diff:
    """`patch` is what `git apply` takes, or the summary if `stat` was asked for. `str()` gives it as text."""

    changes: tuple[Change, ...]
    patch: bytes
    skipped: tuple[Skipped, ...] = ()

    def __str__(self) -> str:
        return to_text(self.patch)


@dataclass(frozen=True)
class Rewrite:
    """What `restore`, `revert` or `apply` changed. Restore `undo` to take it back; a dry run has none."""

    undo: str | None
    changes: tuple[Change, ...]
