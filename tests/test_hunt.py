"""The hunt's oracles can fail, and what it writes is an open bug that it then knows."""

import re
import sys
from unittest.mock import patch

import pytest

from hunt import findings, moves, playing
from hunt.playing import FEATURES, Finding, Player
from support import disk
from support.shell import run, sh

START = (moves.PLAIN, moves.WATCHED, moves.WORKTREE, 'the agent writes "agent 1" to "notes.md"')
LAND, APPLY = (f"the user tries `sandkeeper {verb} box`" for verb in ("land", "apply"))
BY_GIT = "any success gives what plain git gives"


def spoiling(verb, line):
    """As if that command of sandkeeper's also ran the shell line in the source."""
    real = playing.Story.tries

    def tries(story, command, *more):
        result = real(story, command, *more)
        if command.startswith("sandkeeper") and verb in command:
            sh(line, story.source)
        return result

    return patch.object(playing.Story, "tries", tries)


@pytest.mark.parametrize(
    ("last", "verb", "line", "oracle"),
    [
        (APPLY, "apply", "git add -A", "it has kept to its own business"),
        (APPLY, "apply", "rm notes.md", BY_GIT),
        (LAND, "land", "git revert --no-edit HEAD", BY_GIT),
        (APPLY, "apply", "echo x > README.md", "any success has each line as its owner left it"),
        (LAND, "land", "git rm -q --cached notes.md", "the user's index and files have followed the branch"),
        (
            LAND,
            "land",
            "git -c user.email=x commit --amend -qm x",
            "no commit has been invented, copied or misattributed",
        ),
        (LAND, "land", "git reset -q --hard HEAD~", "any land has left no work behind"),
        ("the user tries `sandkeeper log`", "log", "rm $BOX/notes.md", "nothing has been lost"),
        ("the user tries `sandkeeper create box`", "box", "echo x >> x", "any refusal has changed nothing"),
        (moves.PREVIEWED.format("sandkeeper apply box"), "--dry-run", "touch x", "any dry run foretold the real one"),
        (moves.UNDONE.format("sandkeeper apply box"), "undo", "touch x", "any undo has put everything back"),
        (
            moves.UNDONE.format("sandkeeper apply box"),
            "undo",
            "touch x",
            "the story ends as it would without its detours",
        ),
        (LAND, "land", "touch $TMPDIR/litter", "one purge leaves nothing behind in the end"),
    ],
)
def test_an_oracle_complains_only_of_a_spoiled_command(last, verb, line, oracle):
    assert playing.replay((*START, last), oracle) is None
    with spoiling(verb, line):
        assert playing.replay((*START, last), oracle).oracle == oracle


@pytest.mark.parametrize(
    ("words", "line", "oracle"),
    [
        ("sync box --merge", "rm $BOX/team.md", BY_GIT),
        ("sync box --merge", "git -C $BOX rebase -q origin/main", "the sandbox's branch has kept its commits"),
        ("remove box", "git branch -D fix", "the sandbox's branch has kept its commits"),
        ("remove --merged", "rm -r $BOX", "just what was merged has been removed"),
    ],
)
def test_an_oracle_judges_a_sandbox_by_its_target(words, line, oracle):
    start = (moves.REMOTE, moves.WATCHED, *moves.TARGETED["checkout"], "a teammate pushes a commit", moves.FETCH)
    steps = (*start, f"the user tries `sandkeeper {words}`")
    assert playing.replay(steps, oracle) is None
    with spoiling(words, line):
        assert playing.replay(steps, oracle).oracle == oracle


@pytest.mark.parametrize("who", ["agent", "user"])
def test_a_line_that_landed_is_not_lost_though_its_file_was_renamed(who):
    steps = (
        *START[:3],
        'the user changes line 11 of "src/app.py" to "user 1"',
        "the user commits all changes",
        'the agent changes line 2 of "src/app.py" to "agent 1"',
        f'the {who} renames the folder "src" to "core", and commits',
        LAND,
        "the user tries `sandkeeper remove box`",
    )
    assert playing.replay(steps, "nothing has been lost") is None
    with spoiling("remove", "sed -i /agent/d core/app.py"):
        assert playing.replay(steps, "nothing has been lost").oracle == "nothing has been lost"


def test_every_move_is_a_step():
    with playing.playing([]):
        pass
    texts = [text.replace("#", "1") for move in moves.ALL for text in move.wordings]
    turns = [re.search(r"(agent|user) (.*)", text) for text in texts if text.startswith("a turn")]
    texts += [f"the {who} {act}" for who, act in map(re.Match.groups, turns)]
    texts += [*moves.REPOSITORIES, *moves.SHARES, *(text for steps in moves.SANDBOXES.values() for text in steps)]
    assert [text for text in texts if not Player.find(text)] == []


def test_a_seed_gives_the_same_history():
    def played(seed):
        with patch.object(Player, "play", autospec=True, side_effect=Player.play) as play:
            playing.explore(seed, 0, ["turns"])
        return [call.args[1] for call in play.call_args_list]

    assert played(1) == played(1) != played(2)


def test_a_finding_is_shrunk_and_written_as_an_open_bug_that_is_then_known(tmp_path):
    noise = ('the user writes "user 2" to "mine.md"', "the agent stages all changes")
    long = Finding((*START, *noise, LAND), BY_GIT, "")
    with spoiling("land", "git revert --no-edit HEAD || true"):
        small = findings.shrink(long)
    # With nothing to land, the first commit is reverted.
    assert small.steps == (*START[:3], LAND)
    path = findings.write(small, tmp_path, "a test")
    [cause] = findings.open_causes(tmp_path)
    assert cause.explains(long)
    assert not cause.explains(long._replace(oracle="nothing has been lost"))
    assert not cause.explains(long._replace(steps=(*START, APPLY)))

    # Unspoiled, the scenario passes, which the gate takes for a fix.
    for name in ("steps", "support", "hunt", "environment.py"):
        (tmp_path / name).symlink_to(FEATURES / name)
    gate = run([sys.executable, "-m", "sandkeeper", "gate", path], tmp_path)
    assert "UNEXPECTED PASS" in gate.said
    disk.write(path, path.read_bytes().replace(b"@tdd_expected_fail", b""))
    assert findings.open_causes(tmp_path) == []
