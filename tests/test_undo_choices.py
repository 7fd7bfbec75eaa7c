"""Which step `undo` takes once others have been taken back, and what it says of that step."""

import pytest

from sandkeeper import NotFoundError, RefusedError

from tables import cases


def paths(result):
    return [change.path for change in result.changes]


def undone(here):
    return [each.undone for each in here.turns() if each.kind == "turn"]


@pytest.mark.parametrize("named", range(3))
def test_undoing_one_turn_leaves_the_others_standing(here, turn, named):
    turns = [turn(f"touch {name}") for name in "abc"]
    here.undo(turns[named])
    assert undone(here)[::-1] == [at == named for at in range(3)]
    assert [paths(here.undo()) for _ in range(2)] == [[name] for name in "cba" if name != "abc"[named]]
    with pytest.raises(NotFoundError, match="No turn or operation is left"):
        here.undo()


def test_a_turn_is_undone_only_once_all_of_it_is_taken_back(here, turn):
    name = turn("touch a b")
    assert not here.undo(dry_run=True).turn.undone
    assert not here.undo(paths=["a"]).turn.undone
    assert undone(here) == [False]
    with pytest.raises(NotFoundError, match="that changed 'a' is left"):
        here.undo(paths=["a"])
    rest = here.undo()
    assert (paths(rest), rest.turn.undone, undone(here)) == (["b"], True, [True])
    assert here.undo(name, dry_run=True).turn.undone


def test_a_turn_that_changed_nothing_is_not_undone(here, turn):
    assert not here.undo(turn("true")).turn.undone
    assert undone(here) == [False]


def test_a_path_that_the_turn_did_not_change_is_named(here, turn):
    with pytest.raises(NotFoundError, match="did not change 'README"):
        here.undo(turn("mkdir d; touch d/a"), ["d", "README.md"])


@pytest.mark.parametrize("later", [0, 1])
def test_a_turn_that_saved_nothing_points_to_the_one_just_before(here, turn, later):
    turn("touch a")
    before = turn("touch b")
    unsaved = turn("touch x.log")
    if later:
        turn("touch c")
    with pytest.raises(RefusedError, match="not saved") as refusal:
        here.undo(unsaved)
    name = before.commit[:12]
    assert refusal.value.hint.endswith(f"To undo {name} ('touch b'), which came before: sandkeeper undo {name}")


def test_an_unsaved_change_stops_undo_until_that_path_has_been_heard_of(here, turn):
    turn("touch a")
    mixed = turn("touch b x.log")
    here.undo(mixed, ["b"])
    with pytest.raises(RefusedError, match=r"not saved: 'x\.log'"):
        here.undo()
    here.undo(mixed)
    assert paths(here.undo()) == ["a"]


@cases(
    "first, waiting, later, offered",
    {
        "it has the last change": ("touch a", "touch b", None, 1),
        "it has changed nothing yet": ("touch a", "true", None, 1),
        "nothing has changed": ("true", "true", None, 1),
        "a later turn has the last change": ("touch a", "touch b", "touch c", 2),
    },
)
def test_while_work_is_running_undo_offers_no_turn_before_it(here, turn, first, waiting, later, offered):
    turns = [turn(first), turn(waiting, running=["task"])]
    turns += [turn(later, running=["task"])] if later else []
    with pytest.raises(RefusedError, match=f"{turns[1].commit:.12} .* still has work running") as refusal:
        here.undo()
    assert refusal.value.hint.endswith(f"sandkeeper undo {turns[offered].commit:.12} -- .")


@cases(
    "earlier, hint",
    {"with a checkpoint before it": (True, "sandkeeper revert"), "with none": (False, "Name a later one")},
)
def test_a_turn_whose_start_is_missing_offers_a_revert_if_it_can(repo, here, earlier, hint):
    if earlier:
        here.checkpoint()
    repo.user("touch a")
    with pytest.raises(RefusedError, match="is missing") as refusal:
        here.undo(here.end_turn())
    assert hint in refusal.value.hint


@cases(
    "conversation, ends, why",
    {
        "an earlier name": ("a", True, "another conversation's turn, .*, overlapped it"),
        "a later name": ("z", False, "another conversation's turn, .*, has not ended"),
    },
)
def test_a_refusal_says_whose_turn_was_overlapping(repo, here, conversation, ends, why):
    here.begin_turn(conversation=conversation)
    here.begin_turn(conversation="m")
    repo.user("touch a")
    ours = here.end_turn(conversation="m")
    if ends:
        here.end_turn(conversation=conversation)
    with pytest.raises(RefusedError, match=why):
        here.undo(ours)


COMMIT = "touch a; git add a; git commit -qm a"


@cases(
    "during, ending, warnings",
    {
        "a plain turn": ("touch a", lambda here: here.end_turn(), []),
        "an interruption": ("touch a", lambda here: here.interrupt_turn(), ["did not report its end"]),
        "a move": ("touch a", lambda here: here.leave_turn(), ["another checkout"]),
        "a task": ("touch a", lambda here: (here.end_turn(running=["t"]), here.end_tasks(["t"])), ["background"]),
        "a commit": (COMMIT, lambda here: here.end_turn(), ["HEAD has moved", "take those commits off the branch"]),
        "a bisect": ("touch a; git bisect start", lambda here: here.end_turn(), []),
        "a staged file": ("touch a; git add a", lambda here: here.end_turn(), ["still staged"]),
    },
)
def test_undo_warns_of_just_what_happened(repo, here, caplog, during, ending, warnings):
    here.begin_turn()
    repo.user(during)
    ending(here)
    here.undo()
    assert len(caplog.messages) == len(warnings)
    assert all(words in message for words, message in zip(warnings, caplog.messages, strict=True))


def test_no_reset_is_offered_if_the_turns_first_commit_was_pushed(repo, here, turn, caplog):
    turn(f"{COMMIT}; git update-ref refs/remotes/o/main HEAD; touch b; git add b; git commit -qm b")
    here.undo()
    assert caplog.messages[-1].endswith("To stage their reversal: git add -A -f -- a b")


def test_each_land_of_applied_work_is_a_step_of_its_own(repo, here):
    """Such a land moves the branch and changes no file."""
    box = repo.create()
    heads = []
    for name in "ab":
        repo.agent(f"touch {name}")
        box.apply()
        heads.append(repo.in_source("git rev-parse HEAD"))
        box.land()
    for head in reversed(heads):
        assert paths(here.undo()) == []
        assert repo.in_source("git rev-parse HEAD") == head
        assert len(paths(here.undo())) == 1
    assert repo.in_source("git status -s") == ""


@cases(
    "ending, between, is_new",
    {
        "with an id": ({"id": "a"}, "touch a", False),
        "with no id, and no change": ({}, "true", False),
        "with no id": ({}, "touch a", True),
        "with no id, after an ignored change": ({}, "touch a.log", True),
        "continued, with no change": ({"id": "a", "continued": True}, "true", False),
        "continued": ({"id": "a", "continued": True}, "touch a", True),
    },
)
def test_an_end_that_is_told_twice_is_one_checkpoint_unless_it_may_be_news(repo, here, ending, between, is_new):
    first = here.end_turn(**ending)
    repo.user(between)
    assert (here.end_turn(**ending).commit != first.commit) is is_new


def test_checkpoints_by_hand_and_ends_of_other_turns_are_never_folded(here):
    taken = [here.checkpoint("x"), here.checkpoint("x"), *(here.end_turn(id=id) for id in "bac")]
    assert len(here.log()) == len(taken)


def test_what_an_operation_wrote_is_not_the_next_diff_nor_the_next_checkpoints_change(repo, here, turn):
    turn("touch a")
    here.undo()
    repo.user("touch b")
    assert paths(here.diff()) == ["b"]
    assert paths(here.show(here.checkpoint())) == ["b"]


def test_show_gives_the_whole_of_a_turn_but_not_an_apply_within_it(repo, here):
    box = repo.create()
    repo.agent("touch applied")
    first = here.begin_turn()
    repo.user("touch a")
    box.apply()
    repo.user("touch b")
    here.end_turn()
    assert paths(here.show(first)) == ["a", "b"]


def test_show_of_the_first_checkpoint_gives_every_file_and_says_why(repo, here, caplog):
    assert paths(here.show(here.checkpoint())) == repo.in_source("git ls-files").split()
    assert "start is missing" in caplog.text


def test_a_dry_run_leaves_a_killed_undo_to_be_finished(repo, here, turn):
    turn("touch a b")
    repo.faults.die("stage.perform", nth=2)
    with repo.dying():
        here.undo()
    preview = here.undo(dry_run=True)
    assert (preview.undo, paths(preview), (repo.source / "b").exists()) == (None, ["a", "b"], True)
    killed = here.log()[0]
    assert (here.undo().undo, here.log()[0]) == (killed.commit, killed)
    assert repo.in_source("git status -s") == ""


@cases(
    "between",
    {
        "an undo": lambda here: here.undo(),
        "an earlier conversation": lambda here: here.end_turn(conversation="a", id="1"),
        "a later one": lambda here: here.end_turn(conversation="z", id="1"),
    },
)
def test_an_end_with_an_id_is_known_again_whatever_came_between(repo, here, between):
    here.begin_turn(conversation="m", id="1")
    repo.user("touch a")
    end = here.end_turn(conversation="m", id="1")
    between(here)
    repo.user("touch mine")
    assert here.end_turn(conversation="m", id="1").commit == end.commit
    assert here.end_turn(conversation="m", id="1", continued=True).commit != end.commit
