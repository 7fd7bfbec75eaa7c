"""What a transaction offers for merging trees, and for reading and making commits."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from sandkeeper.checkpoints.changes import Edit
from sandkeeper.checkpoints.checkpoint import Skipped, Snapshot
from sandkeeper.domain.workspace import OpenWorkspace


def trusts_modes(workspace: OpenWorkspace) -> bool:
    return workspace.location.plain or "core.filemode" not in workspace.config or workspace.enabled("core.filemode")


class Merged(NamedTuple):
    tree: str
    conflicts: tuple[str, ...] = ()


class Seen(NamedTuple):
    """A checkout's files as git would stage them, but for the paths that it names.

    Git does not see the edits to `hidden` paths. `untracked` files are there, though their deletion is staged.
    The index has `added` files that HEAD lacks.
    The submodules that are `behind` have a commit checked out that does not build on the staged one.

    On a disk that ignores case, `respelled` gives the index's name for each path that the disk spells otherwise.
    The `recased` files and directories were renamed without git. A `shadowed` file's place is taken by another.
    """

    tree: str
    hidden: tuple[str, ...] = ()
    untracked: tuple[str, ...] = ()
    behind: tuple[str, ...] = ()
    respelled: Mapping[str, str] = {}
    recased: tuple[str, ...] = ()
    shadowed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()


@dataclass(frozen=True)
class Commit:
    """A commit, or the draft of one. A person is a name, an address and a date; none stands for the user, now."""

    tree: str
    message: str
    author: tuple[str, ...] = ()
    committer: tuple[str, ...] = ()
    id: str = ""
    parent: str | None = None

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]


class Merging(Protocol):
    """Given `drivers`, a merge uses that workspace's attributes and merge drivers. Otherwise it is by lines alone."""

    def attempt(self, base: str, ours: str, theirs: str, drivers: OpenWorkspace | None = None) -> Merged: ...
    def merge_preferring_theirs(self, base: str, ours: str, theirs: str) -> str:
        """Merge, and decide each conflict for `theirs`."""

    def with_markers(self, base: str, source: str, sandbox: str, drivers: OpenWorkspace) -> Merged:
        """Merge, and write each conflict in text as markers. Any other is decided for the sandbox."""

    def dropped(self, base: str, source: str, sandbox: str, merged: str, drivers: OpenWorkspace) -> list[Skipped]:
        """Name the files in which a driver kept one side whole."""

    def with_paths_from(self, tree: str, other: str, paths: Collection[str]) -> str:
        """Give `tree` with these files, or the lack of them, as in `other`."""

    def renamed(self, tree: str, names: Mapping[str, str]) -> str:
        """Give files of `tree` their new names, where those are free."""

    def as_committed(self, files: str, head: str | None) -> str:
        """Give a tree of raw files as `git add` would store them, with `head` checked out."""

    def as_seen(self, checkout: OpenWorkspace, snapshot: Snapshot) -> Seen:
        """Ask a checkout's own index and status about its snapshot."""

    def as_files(self, files: str, clean: str, wanted: str) -> list[Edit]:
        """Give the edits to raw `files`, whose clean form is `clean`, that make them a checkout of `wanted`."""

    def stored_filters(self, tree: str, edits: Sequence[Edit]) -> dict[str, str]:
        """Name the filter through which each new blob of `tree` is checked out, if it is one that we store cleaned."""

    def contents(self, blobs: Sequence[str]) -> Iterable[bytes]: ...
    def share(self) -> Path:
        """Give what another transaction can `borrow`, to read this one's objects while this one is left alone."""

    def borrow(self, shared: Path) -> None:
        """Nothing may be published afterwards, since it might lack objects that were only borrowed."""


class Commits(Protocol):
    """None stands for no commit, and its tree is empty."""

    def tree_of(self, commit: str | None) -> str: ...
    def is_ancestor(self, commit: str | None, head: str | None) -> bool: ...
    def bases(self, head: str | None, *others: str | None) -> list[str]:
        """Find the newest commits that are under both `head` and one of the `others`."""

    def newest(self, commits: Iterable[str | None]) -> list[str]:
        """Drop each commit that is under another."""

    def between(self, head: str | None, foundation: str | None, *excluded: str | None) -> list[Commit]:
        """List what only `head` reaches, oldest first, without merges."""

    def last_merge(self, head: str | None, *excluded: str | None) -> Commit | None: ...
    def count(self, head: str | None, *excluded: str | None) -> int: ...
    def touching(self, head: str | None, since: str | None, paths: Collection[str]) -> list[str]:
        """List the newest commits that changed these paths, and the oldest."""

    def compare_all(self, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], list[Edit]]:
        """Give the edits from each old commit to its new one. The transaction's `edits` then knows them too."""

    def left_out(self, asked: Mapping[str, Collection[str]]) -> dict[str, set[str]]:
        """Say which of the paths that are asked of each checkpoint's commit its snapshot did not see."""

    def paths_touched(self, head: str, since: str) -> set[str]: ...
    def paths_reverted(self, head: str | None, since: str | None) -> set[str]:
        """Give the paths touched by the commits whose message is that of `git revert`."""

    def with_tree(self, tree: str, *heads: str | None) -> str | None: ...
    def stashed(self) -> set[str]:
        """List the paths that any stash has a change to."""

    def temporary_commit(self, tree: str, *parents: str | None) -> str:
        """Make a commit that is nobody's."""

    def make_merge(self, tree: str, message: str, ours: str, theirs: str, signed_as: OpenWorkspace) -> str: ...
    def make(self, draft: Commit, parent: str | None, *, signed_as: OpenWorkspace | None = None) -> str:
        """Make the commit. If it would differ from the one that the draft's `id` names only in its date, give that."""
