"""Reading the graph of commits, and adding to it in private."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from sandkeeper.adapters.capture.objects import PrivateObjects
from sandkeeper.adapters.capture.plumbing import DIFF, Plumbing
from sandkeeper.adapters.formats import notes
from sandkeeper.adapters.git.refnames import STASHED, Series
from sandkeeper.adapters.git.runner import fields
from sandkeeper.checkpoints.changes import Edit
from sandkeeper.checkpoints.checkpoint import is_under
from sandkeeper.checkpoints.merging import Commit
from sandkeeper.domain.errors import RefusedError
from sandkeeper.domain.workspace import OpenWorkspace, to_bytes, to_text

_FIELDS = ("%H", "%T", "%P", "%an", "%ae", "%ad", "%cn", "%ce", "%cd", "%B")
_FEW = 15
_NO_IDENTITY = "Set them: git config --global user.name 'Your Name' && git config --global user.email you@example.com"


class GitCommits:
    def __init__(self, objects: PrivateObjects, plumbing: Plumbing) -> None:
        self._run, self._plumbing = objects.run, plumbing
        self._reading, self._at_hand = objects.reading, objects.commit_at_hand
        self._trees: dict[str | None, str] = {None: plumbing.empty}
        self._originals: dict[str, Commit] = {}
        self._identities: dict[str, str] = {}
        self._answers: dict[tuple[str, ...], list[str]] = {}
        self._git_dir = objects.workspace.location.git_dir

    def tree_of(self, commit: str | None) -> str:
        if commit not in self._trees:
            raw = self._at_hand(str(commit))
            self._trees[commit] = raw.split()[1].decode() if raw else self._words("rev-parse", f"{commit}^{{tree}}")[0]
        return self._trees[commit]

    def is_ancestor(self, commit: str | None, head: str | None) -> bool:
        return commit in (None, head) or self.bases(head, commit) == [commit]

    def bases(self, head: str | None, *others: str | None) -> list[str]:
        known = list(filter(None, others))
        return self._recall("merge-base", "--all", head, *known) if head and known else []

    def newest(self, commits: Iterable[str | None]) -> list[str]:
        known = list(dict.fromkeys(filter(None, commits)))
        independent = self._words("merge-base", "--independent", *known) if len(known) > 1 else known
        return [commit for commit in known if commit in independent]

    def between(self, head: str | None, foundation: str | None, *excluded: str | None) -> list[Commit]:
        if not head or head in (foundation, *excluded):
            return []
        # As in a rebase, a copy of one of the foundation's commits is left out.
        span = ("--right-only", "--cherry-pick", f"{foundation}...{head}") if foundation else (head,)
        return self._list("--no-merges", *span, *_not(excluded))

    def last_merge(self, head: str | None, *excluded: str | None) -> Commit | None:
        return next(iter(self._list("--merges", "--max-count=1", head, *_not(excluded))), None) if head else None

    def _list(self, *args: str) -> list[Commit]:
        form = ("--no-commit-header", "--date=raw", "--encoding=UTF-8", f"--format={'%x00'.join(_FIELDS)}%x00")
        listing = self._run("rev-list", "--reverse", "--topo-order", *form, *args)
        words, found = list(map(to_text, fields(listing))), []
        for at in range(0, len(words), len(_FIELDS)):
            id, tree, parent, *people, message = words[at : at + len(_FIELDS)]
            found.append(Commit(tree, message, tuple(people[:3]), tuple(people[3:]), id.strip(), parent or None))
            self._trees[id.strip()] = tree
            self._originals[id.strip()] = found[-1]
        return found

    def count(self, head: str | None, *excluded: str | None) -> int:
        return int(self._run("rev-list", "--count", head, *_not(excluded))) if head and head not in excluded else 0

    def touching(self, head: str | None, since: str | None, paths: Collection[str]) -> list[str]:
        if not head:
            return []
        asked = [head, *_not([since]), *(f":(literal){path}" for path in paths if "\n" not in path)]
        found = self._run("rev-list", "--full-history", "--stdin", stdin=to_bytes("\n".join(asked) + "\n")).split()
        return [commit.decode() for commit in dict.fromkeys([*found[:_FEW], *found[-_FEW:]])]

    def compare_all(self, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], list[Edit]]:
        return self._plumbing.compare_all(pairs)

    def left_out(self, asked: Mapping[str, Collection[str]]) -> dict[str, set[str]]:
        """Notes can be long, so only one is in memory at a time."""
        found: dict[str, set[str]] = {}
        sharing: dict[str, list[str]] = defaultdict(list)

        def answer(files: bytes, commits: list[str]) -> None:
            unseen = notes.decode_files("", files).left_out()
            found.update({commit: {path for path in asked[commit] if is_under(path, unseen)} for commit in commits})

        if asked:
            with self._reading(asked, b"commit") as contents:
                for commit, chunks in zip(asked, contents, strict=True):
                    files = notes.files_of(b"".join(chunks))
                    if blob := notes.blob_named_by(files):
                        sharing[blob].append(commit)
                    else:
                        answer(files, [commit])
        if sharing:
            with self._reading(sharing) as contents:
                for commits, chunks in zip(sharing.values(), contents, strict=True):
                    answer(notes.from_blob(b"".join(chunks)), commits)
        return found

    def paths_touched(self, head: str, since: str) -> set[str]:
        return self._paths_of(self._words("rev-list", head, f"^{since}", "--"))

    def paths_reverted(self, head: str | None, since: str | None) -> set[str]:
        args = ("rev-list", "--fixed-strings", "--grep=This reverts commit")
        return self._paths_of(self._recall(*args, head, *_not([since])) if head and head != since else [])

    def _paths_of(self, commits: Sequence[str]) -> set[str]:
        args = (*DIFF, "--stdin", "-m", "--root", "--no-commit-id", "--name-only", "-z")
        listing = "".join(f"{commit}\n" for commit in commits).encode()
        return set(map(to_text, fields(self._run(*args, stdin=listing)))) if listing else set()

    def with_tree(self, tree: str, *heads: str | None) -> str | None:
        words = self._words("rev-list", "--no-commit-header", "--format=%H %T", *filter(None, heads))
        return words[words.index(tree) - 1] if tree in words else None

    def stashed(self) -> set[str]:
        form = ("--no-commit-header", "--format=%H %P")
        listing = self._run("rev-list", "--no-walk", *form, f"--glob={Series('*', STASHED).pattern}", "--stdin")
        if self._words("rev-parse", "--verify", "--quiet", "refs/stash"):
            listing += self._run("rev-list", "--walk-reflogs", *form, "refs/stash")
            # The newest stash outlives its reflog.
            listing += self._run("rev-list", "--no-walk", *form, "refs/stash")
        # A stash's parents are HEAD, the index and, with -u, the untracked files.
        stashes = [row.split() for row in listing.splitlines()]
        asked = b"".join(b"%s\n" % b" ".join(each) for row in stashes for each in (row[:2], row[3:]) if each)
        args = (*DIFF, "--stdin", "--root", "--no-commit-id", "--name-only", "-z")
        return set(map(to_text, fields(self._run(*args, stdin=asked)))) if asked else set()

    def temporary_commit(self, tree: str, *parents: str | None) -> str:
        self._trees[commit := self._plumbing.commit(tree, *filter(None, parents))] = tree
        return commit

    def make(self, draft: Commit, parent: str | None, *, signed_as: OpenWorkspace | None = None) -> str:
        sign = ["-S"] if signed_as and signed_as.enabled("commit.gpgsign") else []
        if self._is_unchanged(draft, parent, signed=bool(sign)):
            return draft.id
        env: dict[str, str] = {}
        for role, person in (("AUTHOR", draft.author), ("COMMITTER", draft.committer)):
            env |= person_variables(role, person)
            if not person:
                self._identity(role)
        args = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *sign, *(("-p", parent) if parent else ()))
        made = self._run(*args, draft.tree, stdin=to_bytes(draft.message), env=env, git_dir=self._git_dir)
        commit = made.decode().strip()
        self._trees[commit] = draft.tree
        return commit

    def make_merge(self, tree: str, message: str, ours: str, theirs: str, signed_as: OpenWorkspace) -> str:
        self._identity("AUTHOR")
        sign = ["-S"] if signed_as.enabled("commit.gpgsign") else []
        args = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *sign, "-p", ours, "-p", theirs, tree)
        return self._run(*args, stdin=to_bytes(message), git_dir=self._git_dir).decode().strip()

    def _is_unchanged(self, draft: Commit, parent: str | None, *, signed: bool) -> bool:
        original = self._originals.get(draft.id)
        if not original or (original.parent, original.tree, original.message) != (parent, draft.tree, draft.message):
            return False
        name, address, _ = original.committer
        if not draft.committer and not self._identity("COMMITTER").startswith(f"{name} <{address}> "):
            return False
        return not signed or b"\ngpgsig" in self._run("cat-file", "commit", draft.id).partition(b"\n\n")[0]

    def _identity(self, role: str) -> str:
        if role not in self._identities:
            self._identities[role] = to_text(self._run("var", f"GIT_{role}_IDENT", ok=(0, 128), git_dir=self._git_dir))
        if not self._identities[role]:
            raise RefusedError("Git does not know your name and address, so it cannot commit.", _NO_IDENTITY)
        return self._identities[role]

    def _recall(self, *args: str) -> list[str]:
        """Ask only once, about commits that are named by their hashes. Their history cannot change."""
        if args not in self._answers:
            self._answers[args] = self._words(*args)
        return list(self._answers[args])

    def _words(self, *args: str) -> list[str]:
        return self._run(*args, ok=(0, 1)).decode().split()


def person_variables(role: str, person: Sequence[str]) -> dict[str, str]:
    if not person:
        return {}
    name, address, date = person
    return {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": address, f"GIT_{role}_DATE": f"@{date}"}


def _not(commits: Iterable[str | None]) -> list[str]:
    return [*(f"^{commit}" for commit in commits if commit), "--"]
