"""What a history is made of. Each move is a few wordings of the specification's steps, in which # is a fresh number.

To add one, add a row. The agent and the user keep to their own paths and lines, unless the row says that it crosses.
"""

import re
from typing import NamedTuple

AGENTS_PATHS = ("notes.md", "src/lib.py", "src/util.py", "src/new.py", "latest", "far/f", "kept.txt", "env.txt")
AGENTS_PATHS += ("build/7", "lib", "vendor", ".gitmodules")
SHARED_FILE, AGENTS_LINES = "src/app.py", (2, 5)
# Wherever the renames may take that file.
SHARED_NAMES = (SHARED_FILE, "src/main.py", "core/app.py", "core/main.py")

# What a move does to our knowledge. After it, a conflict may be real; or the agent's work may rightly stay behind;
# or lines no longer have one owner.
TANGLES, BLURS, CROSSES = 1, 2, 3


class Move(NamedTuple):
    """Moves of one `name` count as the same cause. It `needs` a sandbox, a rescue, a host, or words said before."""

    name: str
    wordings: tuple[str, ...]
    needs: str = ""
    weight: float = 1
    doubt: int = 0


def agent(name, *acts, **options):
    return Move(name, tuple(f"the agent {act}" for act in acts), **{"needs": "sandbox"} | options)


def user(name, *acts, **options):
    return Move(name, tuple(f"the user {act}" for act in acts), **options)


def command(name, *lines, **options):
    return Move(name, tuple(f"the user tries `sandkeeper {line}`" for line in lines), **options)


def turn(name, *acts, **options):
    return Move(name, tuple(f'a turn "step #" in which the agent {act}' for act in acts), **{"needs": "host"} | options)


WATCHED, PLAIN, WORKTREE = "every command is watched", "a repository", 'a kept worktree sandbox "box"'
BUILT = 'the source has a large ignored "build", and a ".env"'
HOOK = 'the source has a pre-commit hook that goes to the project by its own path, and refuses "BROKEN"'
LINKED = "the source is a linked worktree with an identity of its own"
BUBBLEWRAP, ISOLATED = "bubblewrap works on this machine", 'a kept isolated sandbox "box"'
SHARES = tuple(f'the setting sandkeeper.share is "{way}"' for way in ("auto", "copy", "overlay"))
COMPANION = "another command keeps running in the sandbox"
HOST = "the user is talking to Claude Code"
REMOTE, FETCH, TARGET = "a repository with a remote", "the user fetches from the remote", "origin/main"
REPOSITORIES = {
    PLAIN: 4,
    REMOTE: 4,
    "a repository with a submodule": 2,
    'a repository whose sparse checkout leaves out "far"': 1,
    "a repository in which git does not trust file modes": 1,
    "a repository whose line endings git converts": 1,
    'a repository that keeps "src/lib.py" in Git LFS': 1,
}
SANDBOXES = {
    "worktree": [WORKTREE],
    "branch": ["the user runs `sandkeeper create box --branch work`"],
    "dirty": ["the user runs `sandkeeper create box --dirty`"],
    "copy": ['a kept copy sandbox "box"'],
    "isolated": [BUBBLEWRAP, ISOLATED],
}
TARGETED = {
    "target": [f"the user runs `sandkeeper create box --branch fix --target {TARGET}`"],
    "checkout": [
        'a teammate pushes the branch "fix"',
        FETCH,
        f"the user runs `sandkeeper create box --checkout fix --target {TARGET}`",
    ],
}
SANDBOXES |= TARGETED

_WRITES = [f'writes "agent #" to "{path}"' for path in ("notes.md", "src/lib.py", "src/new.py")]
_WRITES += [f'changes line {line} of "src/app.py" to "agent #"' for line in AGENTS_LINES]
_RESHAPES = ('deletes "src/lib.py"', 'renames "src/lib.py" to "src/util.py"', 'links "latest" to "README.md"')
_MODES = ('makes "src/lib.py" executable', 'commits the mode of "src/lib.py" as executable')
_TAKES_BACK = ('deletes "notes.md"', 'changes line 2 of "src/app.py" to "line 2"')
_USERS = ('writes "user #" to "README.md"', 'writes "user #" to "mine.md"')
_USERS += ('changes line 11 of "src/app.py" to "user #"',)
_RENAMES = ('renames "src/app.py" to "src/main.py"', 'renames the folder "src" to "core", and commits')

# Every history may use these.
STAPLES = [
    agent("edit", *_WRITES, weight=5),
    agent("commit", "commits all changes", weight=4),
    user("user's edit", *_USERS, weight=2),
    user("user's commit", "commits all changes", weight=3),
    command("land", "land box", "land box", "land box --squash", needs="sandbox", weight=3),
    command("apply", "apply box", needs="sandbox", weight=1.5),
    command("sync", "sync box", needs="sandbox", weight=1.5),
    command("rescue", 'land "rescue of box"', 'apply "rescue of box"', needs="rescue", weight=6),
    turn("edit", *_WRITES, *_RESHAPES, _MODES[0], "commits all changes", weight=5),
    command("undo", "undo", needs="host", weight=5),
]
# Each history gets a random half of these, so that rare ones meet.
EXTRAS = [
    agent("edit", *_RESHAPES),
    agent("mode", *_MODES),
    agent("mode", *_MODES, needs="sandbox, file modes", weight=4),
    agent("taking back", *_TAKES_BACK, 'takes back the edits to "src/lib.py"', "reverts their own last commit"),
    agent("stage", "stages all changes"),
    agent("rewrite", "amends their own last commit", "uncommits their own last commit", "drops their own last commit"),
    agent("stash", "stashes all changes", "stashes all changes, and takes them out again", doubt=TANGLES),
    agent("catching up", "rebases on the branch main", "merges the branch main", doubt=TANGLES),
    agent("pick", "picks the last commit of main", doubt=CROSSES, weight=0.3),
    agent("switch", "switches to a new branch", weight=0.5),
    agent("rename", *_RENAMES, doubt=CROSSES, weight=0.5),
    agent(
        "collision", 'changes line 11 of "src/app.py" to "agent #"', 'deletes "README.md"', doubt=CROSSES, weight=0.3
    ),
    agent("ignore", 'has git ignore "notes.md"', doubt=CROSSES, weight=0.3),
    agent("untrack", 'stops tracking "src/lib.py", has git ignore it, and commits', doubt=CROSSES, weight=0.3),
    agent("sparse", 'leaves the sparse checkout, and edits "far/f"', needs="sandbox, sparse", weight=4),
    agent(
        "ignored file",
        'commits the ignored "build/7" by force',
        'moves "build/8" to "kept.txt"',
        needs="sandbox, large ignored",
        weight=3,
    ),
    agent("ignored edit", 'edits the ignored "build/7"', 'overwrites ".env"', needs="sandbox, large ignored"),
    agent("submodule", 'commits a new submodule "vendor"', weight=0.3),
    agent("submodule", 'commits a newer "lib"', 'commits the removal of "lib"', needs="sandbox, a submodule", weight=4),
    agent("nested", 'commits in a new repository at "nested"', weight=0.2),
    agent("nested", 'commits in a new repository at "build/nested"', needs="sandbox, large ignored"),
    agent("pull", "pulls with a rebase", needs="sandbox, teammate", weight=6, doubt=TANGLES),
    agent("push", 'pushes the branch "fix"', needs="sandbox, a remote"),
    Move("teammate", ("a teammate pushes a commit",), "a remote", 5),
    Move("squash-merge", ('a teammate squash-merges the branch "fix"',), "pushes the branch", 3, CROSSES),
    user("user's pull", "pulls with a rebase", needs="teammate", doubt=TANGLES),
    user("user's stage", "stages all changes", weight=0.5),
    user(
        "user's rewrite",
        "rewords the last commit",
        "amends the last commit with all changes",
        "squashes the last two commits",
        weight=2,
    ),
    user("user's reset", "drops the last commit", "stashes all changes", needs="sandbox", doubt=TANGLES),
    user(
        "user's switch", "switches to a new branch", "switches back to main", needs="sandbox", doubt=BLURS, weight=0.5
    ),
    user("user's merge", "merges the sandbox's commits", needs="sandbox", doubt=BLURS, weight=0.3),
    user("user's pick", "picks the sandbox's last commit", needs="sandbox, agent commits", doubt=BLURS, weight=0.7),
    user("user's revert", "reverts the newest commit", needs="sandbox, land box", doubt=BLURS, weight=0.7),
    command("land", "land box --check true", needs="sandbox", weight=0.5),
    user("user's rename", *_RENAMES, needs="sandbox", doubt=CROSSES),
    user("user's ignore", 'has this repository alone ignore "notes.md"', needs="sandbox", doubt=BLURS, weight=0.3),
    command("look", "status box --json", "diff box --json", needs="sandbox", weight=1.5),
    command("land aside", "land box --branch landed-#", needs="sandbox", doubt=BLURS, weight=0.5),
    command("apply", "apply box -- src", needs="sandbox", weight=0.3),
    command("remove", "remove box", needs="sandbox", weight=1.5),
    command("revive", 'create box --from "rescue of box"', needs="rescue", doubt=BLURS, weight=2),
    command("run", "run --land -- touch ran-#", "run --apply -- touch ran-#", needs="rescue", doubt=CROSSES),
    command("checkpoint", "checkpoint -m saved", "log", weight=0.5),
    command("restore", "restore saved", "revert saved", needs="-m saved", doubt=CROSSES, weight=2),
    command("purge", "purge", weight=0.3),
    Move("remove", ("the user runs `sandkeeper purge` 8 days later",), "sandbox", 0.5),
    Move("clock", ("the clock is put back 30 days",), weight=0.1),
    Move("gc", ("git collects its garbage",), weight=0.5),
    Move("writer", ("a process keeps writing a log in the sandbox",), "sandbox", 0.1),
    Move("companion", (COMPANION,), "sandbox, isolated sandbox", 2),
    Move("companion's end", ("that other command ends", "that other command is killed"), "companion", 2),
    Move("by hand", ("the sandbox's directory has been deleted by hand",), "sandbox", 0.1, CROSSES),
    Move("move", ("the user moves the source, and has git repair its worktrees",), "sandbox, worktree sandbox", 0.1),
    turn("ignore", 'has git ignore "notes.md"'),
    turn("ignored edit", 'overwrites ".env"', needs="host, large ignored", weight=2),
    turn("ignored file", 'moves ".env" to "env.txt"', needs="host, large ignored", weight=2),
    turn("submodule", 'writes "agent #" to "lib/README.md"', needs="host, a submodule", weight=2),
    Move("subagent", tuple(f'a turn "step #" whose subagent {act}' for act in _WRITES), "host, a turn", 2),
    Move("interrupt", tuple(f'a turn "step #" that is cut short after the agent {act}' for act in _WRITES), "host"),
    Move("elsewhere", tuple(f'a turn "step #" spent in a worktree, while the user {act}' for act in _USERS), "host"),
    Move("twice", ("the host sends each event twice",), "host", 0.3),
    user("listed", 'writes ".env" to ".worktreeinclude"', needs="host, large ignored", weight=2),
    Move("repeat", ("the host sends its last event again",), "host, a turn"),
]
# A sandbox that has a target uses these alone. Its work leaves by a push.
PULL_REQUESTS = [
    agent("edit", *_WRITES, *_RESHAPES, _MODES[0], weight=6),
    agent("commit", "commits all changes", weight=7),
    agent("taking back", *_TAKES_BACK, "reverts their own last commit"),
    agent("rewrite", "amends their own last commit", "drops their own last commit", weight=0.5),
    agent("push", 'pushes the branch "fix"', needs="sandbox, agent commits", weight=5),
    user("user's edit", *_USERS),
    user("user's commit", "commits all changes", weight=0.5),
    Move("teammate", ("a teammate pushes a commit", 'a teammate pushes an edit to "src/app.py"'), weight=2),
    Move("teammate's collision", ('a teammate pushes an edit to "notes.md"',), "pull request", 2, CROSSES),
    Move("merged", ("a teammate merges the pull request, and the user fetches",), "pushes the branch", 6, TANGLES),
    Move("fetch", (FETCH,), "teammate", 3),
    command("sync", "sync box", "sync box --merge", "sync box --merge", needs="sandbox, fetches", weight=4),
    command("look", "status box --json", "diff box --json", needs="sandbox"),
    command("remove merged", "remove --merged", needs="sandbox", weight=1.5),
]
ALL = STAPLES + EXTRAS + PULL_REQUESTS

# Other ways to give a command, each of which must end as the plain way does.
PREVIEWED, UNDONE = "the user previews and then tries `{}`", "the user tries `{}`, and undoes it"
RETRIED = 'the user purges and retries after `{}` {} at call {} to "{}"'
# The calls at which a command may be stopped, and how many of each to choose from.
CALLS = {"history add": 4, "stage publish": 3, "stage perform": 2, "disk exchange": 2, "disk rename": 20, "git": 30}


def command_in(text):
    return found[1] if (found := re.search(r"`(.*)`", text)) else None


def _shape(text):
    line = command_in(text)
    return re.sub(r"(agent |user |step |landed-|ran-)\d+", r"\1#", line if line and " later" not in text else text)


_BY_SHAPE = {_shape(text): move for move in ALL for text in move.wordings}


def doubt_of(told):
    return max((move.doubt for text in told if (move := _BY_SHAPE.get(_shape(text)))), default=0)


def names_of(told):
    """What a story is made of, whatever the paths and numbers. A step that is no move stands for itself."""
    names = {move.name if (move := _BY_SHAPE.get(_shape(text))) else text for text in told}
    names |= {manner for manner in ("previews", "undoes", "retries") if any(manner in text for text in told)}
    return frozenset(names - {WATCHED, PLAIN, WORKTREE})
