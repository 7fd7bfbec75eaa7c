"""Checkpoints, and the files that they hold."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from sandkeeper.domain.errors import NotFoundError, UsageError

MAX_LABEL = 1000
# Stands for the private copy of a file as it is now, which has not been made.
UNKEPT = "unkept"


class CheckpointKind(StrEnum):
    CHECKPOINT = "checkpoint"
    UNDO = "undo"
    RESCUE = "rescue"
    START = "start"
    APPLIED = "applied"
    BEFORE_RUN = "before run"


class SkipReason(StrEnum):
    TOO_LARGE = "larger than sandkeeper.maxFileSize"
    UNREADABLE = "unreadable"
    SPECIAL = "not a regular file"
    NESTED = "nested repository"
    SUBMODULE = "submodule"
    RESERVED = "a name that git reserves"
    UNSTEADY = "kept changing while it was read"
    REJECTED = "git fsck would reject it"
    BORROWED = "a link into the source"
    DROPPED = "a merge driver dropped the sandbox's edit"
    UNSTAGED = "a hook took the sandbox's edit out of the commit"
    OVERRULED = "a merge driver dropped the source's edit"
    HIDDEN = "git's status does not show this edit"
    RECASED = "git does not see a rename that changes only case, unless `git mv` makes it"
    BEHIND = "the submodule's checkout does not build on the commit that is staged for it"
    POINTER = "a submodule's commit, which only land can bring"
    UNSAVED = "it changed, but no checkpoint holds it"
    PRIVATE = "it changed, and its copies are private"
    MOVED = "it may be the only copy of an ignored file that was moved"


@dataclass(frozen=True, order=True)
class Skipped:
    path: str
    reason: str


class Stamp(NamedTuple):
    """What `stat` said of a file, with times in nanoseconds. A large folder has its newest time, and a digest."""

    modified: int
    size: int
    mode: int = 0
    inode: int = 0
    changed: int = 0

    @property
    def state(self) -> tuple[int, ...]:
        return self[:3]

    @property
    def is_of_folder(self) -> bool:
        return not self.mode


@dataclass(frozen=True)
class Snapshot:
    """A workspace's files at one instant, and what was left out of them.

    `filters` maps a blob that is stored cleaned to its filter. A sandbox's start also has the `fingerprints` of
    what it left out and the blobs that were `staged`. An undo has the status of each change that was `planned`.
    `masks` are described in `checkpoints.permissions`, and `stamps` in `checkpoints.left_out`.
    """

    tree: str
    skipped: tuple[Skipped, ...] = ()
    ignored: tuple[str, ...] = ()
    filters: Mapping[str, str] = field(default_factory=dict)
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    staged: Mapping[str, str] = field(default_factory=dict)
    planned: Mapping[str, str] = field(default_factory=dict)
    masks: Mapping[str, int] = field(default_factory=dict)
    stamps: Mapping[str, Stamp] | None = field(default=None, compare=False)

    def files_only(self) -> "Snapshot":
        return Snapshot(self.tree, self.skipped, self.ignored, self.filters, masks=self.masks, stamps=self.stamps)

    def left_out(self) -> set[str]:
        return {*self.ignored, *(each.path for each in self.skipped)}

    def own_stamps(self) -> dict[str, Stamp]:
        """Give the stamps of what it left out. It also has those of files that had just come into view."""
        left_out = self.left_out()
        return {path: stamp for path, stamp in (self.stamps or {}).items() if is_under(path, left_out)}


class PrivateEdit(NamedTuple):
    """A change to a file that has private copies. `old` and `new` each name a copy, or are empty for no file."""

    path: str
    old: str
    new: str


class LeftOutNote(NamedTuple):
    """What happened, since the checkpoint before, to the files that git's objects do not hold.

    Those with private copies had `edits`, and the others that changed are `unsaved`. An undo has the edits that its
    operation has `written`. `copies` gives each path's copy after all of these.
    """

    copies: tuple[tuple[str, str], ...] = ()
    edits: tuple[PrivateEdit, ...] = ()
    unsaved: tuple[str, ...] = ()
    written: tuple[PrivateEdit, ...] = ()

    def copies_needed(self) -> dict[str, str]:
        """Give the path of each copy that it names."""
        edited = {copy: edit.path for edit in (*self.edits, *self.written) for copy in (edit.old, edit.new) if copy}
        return edited | {copy: path for path, copy in self.copies}

    def after_writing(self, edits: Sequence[PrivateEdit]) -> "LeftOutNote":
        copies = dict(self.copies) | {edit.path: edit.new for edit in edits}
        return self._replace(copies=tuple(sorted(each for each in copies.items() if each[1])), written=tuple(edits))


@dataclass(frozen=True)
class TurnNote:
    """What a host said as a turn began or ended. `id` ties the two ends together, if the host gives one.

    An end is `continued` if it follows an earlier end of the same turn, and `interrupted` if it was noticed late.
    It names the background tasks that are still `running`. The agent has `left` if it goes on in another checkout.
    An edge that names `finished` tasks belongs to the turn that started them.
    """

    conversation: str = ""
    host: str = ""
    prompt: str = ""
    id: str = ""
    continued: bool = False
    interrupted: bool = False
    running: tuple[str, ...] = ()
    finished: tuple[str, ...] = ()
    left: bool = False


@dataclass(frozen=True)
class Checkpoint:
    """A workspace's files at one moment, as a commit. `ref` is where it is listed.

    `previous` is a commit of the files one checkpoint earlier. A rescue also names its `sandbox`, a commit of
    what was `staged`, and the tips of the `commits` that nothing else reached. An undo names its `operation`,
    and a commit of the files `after` it, which is where the next turn starts from.

    A rescue's `previous` is its baseline, which stands on the commit `foundation`: empty if there is none, and None
    if that was not recorded. `unresolved` are paths that were in conflict. `log` says whether it has `landed`.
    A mark, described in `work.baseline`, uses the same fields, and names the `tip` that a land made. A start's
    `tip` is the checkpoint that the sandbox was made from.
    A rescue's `tip` has its files as its git saw them, if that differs.

    If an operation moved HEAD, its undo names the `branch`, and the `tip` to which that went from `head`.
    A land's own commits stand on its undo's `foundation`.

    Each end of a `turn` has a note. The undo of `undo` names the step that it `undoes`, and any given `paths`.

    A log gives a rescue's files that are set `aside`, and the log of everything gives each one's `source`.
    """

    commit: str = ""
    label: str = ""
    kind: CheckpointKind = CheckpointKind.CHECKPOINT
    created: float = 0.0
    head: str | None = None
    skipped: tuple[Skipped, ...] = ()
    previous: str | None = None
    sandbox: str | None = None
    staged: str | None = None
    commits: tuple[str, ...] = ()
    operation: str | None = None
    after: str | None = None
    ref: str = ""
    foundation: str | None = None
    tip: str | None = None
    unresolved: tuple[str, ...] = ()
    landed: bool | None = None
    aside: Path | None = None
    source: Path | None = None
    turn: TurnNote | None = None
    undoes: str | None = None
    paths: tuple[str, ...] = ()
    branch: str | None = None
    left_out: LeftOutNote = field(default=LeftOutNote(), repr=False)

    def __str__(self) -> str:
        return self.commit


def is_under(path: str, roots: Collection[str]) -> bool:
    """Whether `path` is one of `roots` or lies below one."""
    while path and path not in roots:
        path = path.rpartition("/")[0]
    return bool(path)


def fold(path: str) -> str:
    """Give the form that all spellings of a path share, on a disk that ignores case and Unicode form."""
    if path.isascii():
        return path.lower()
    from unicodedata import normalize

    return normalize("NFD", normalize("NFD", path).casefold())


def check_label(label: str) -> None:
    if len(label) > MAX_LABEL:
        raise UsageError(f"The label has {len(label)} characters.", f"Keep it to {MAX_LABEL}.")


def choose(name: str, own: Sequence[Checkpoint], everyones: Callable[[], Sequence[Checkpoint]]) -> Checkpoint | None:
    """Find a workspace's newest checkpoint with that label, or anyone's rescue, or one whose hash starts with it."""
    if labelled := next((each for each in own if name and each.label == name), None):
        return labelled
    if name.isdigit() and len(name) < 8 and any(each.label.isdigit() for each in own):
        return None
    # A prefix as short as a turn's number must not find some other workspace's checkpoint.
    candidates = own if len(name) < 4 else everyones()
    if rescues := [each for each in candidates if each.kind is CheckpointKind.RESCUE and each.label == name]:
        return max(rescues, key=lambda each: each.created)
    found = {each.commit: each for each in candidates if name and each.commit.startswith(name.lower())}
    if len(found) > 1:
        raise NotFoundError(f"{name!r} starts the hashes of {len(found)} checkpoints.", "Give more of the hash.")
    return next(iter(found.values()), None)
