"""How a log is read as turns and operations, with no git and no disk.

A turn is given as the places of its entries, the places at which its spans end, and what is unusual about it.
"""

from dataclasses import replace

import pytest

from sandkeeper import RefusedError
from sandkeeper.checkpoints.checkpoint import Checkpoint, CheckpointKind, TurnNote
from sandkeeper.checkpoints.retention import Listed
from sandkeeper.checkpoints.steps import candidates, read_steps, standing_undos
from sandkeeper.checkpoints.turns import AFTER_TURN, BEFORE_TURN, is_edge, is_within_turn, start_of
from sandkeeper.work.forgetting import check_named, to_forget

from tables import cases

HOUR = 3600
BY_HAND = Checkpoint(label="by hand")
APPLY = Checkpoint(kind=CheckpointKind.UNDO, after="after", operation="apply")


def start(id="", at=0, **note):
    return Checkpoint(label=BEFORE_TURN, created=at, turn=TurnNote(id=id, **note))


def end(id="", at=0, **note):
    return Checkpoint(label=AFTER_TURN, created=at, turn=TurnNote(id=id, **note))


def undo_of(place, *paths):
    return Checkpoint(kind=CheckpointKind.UNDO, after="after", undoes=hash_at(place), paths=paths)


def hash_at(place):
    return f"{place:x}" * 40


def log_of(entries):
    """The entries are oldest first, and a log is newest first."""
    previous = [None, *map(hash_at, range(len(entries)))]
    return [replace(each, commit=hash_at(at), previous=previous[at]) for at, each in enumerate(entries)][::-1]


def places(entries):
    return [int(each.commit[0], 16) for each in entries]


def firsts(steps):
    return places(step.entries[0] for step in steps)


def oddities(step):
    found = {
        "no start": not step.has_start,
        "no end": not step.has_end,
        "running": step.is_running,
        "left unseen": step.left_unseen,
        f"doubt in {[span.at for span in step.in_doubt]}": step.in_doubt,
    }
    return [name for name, holds in found.items() if holds]


def turns_of(entries):
    turns = [step for step in reversed(read_steps(log_of(entries))) if step.kind == "turn"]
    return [(places(step.entries), [span.at for span in step.spans], *oddities(step)) for step in turns]


ONE = [([0, 1], [1])]
START_THEN_STRANGE_END = [([0], [1], "no end"), ([1], [1], "no start")]
TWO_OPEN = [([0], [1], "no end"), ([1], [2], "no end")]
ONE_THEN_STRANGE_END = [([0, 1], [1]), ([2], [2], "no start")]


@cases(
    "entries, turns",
    {
        "no ids": ([start(), end()], ONE),
        "the same id": ([start("a"), end("a")], ONE),
        "only the start has an id": ([start("a"), end()], ONE),
        "only the end has an id": ([start(), end("a")], ONE),
        "an interruption with another id": ([start("a"), end("b", interrupted=True)], ONE),
        "an end with a later id": ([start("a"), end("b")], START_THEN_STRANGE_END),
        "an end with an earlier id": ([start("b"), end("a")], START_THEN_STRANGE_END),
        "an end with nothing before it": ([BY_HAND, end()], [([1], [0, 1], "no start")]),
        "no end": ([start(), BY_HAND], [([0], [1, 2], "no end")]),
        "two starts with no id": ([start(), start()], TWO_OPEN),
        "a start with a later id": ([start("a"), start("b")], TWO_OPEN),
        "a start with an earlier id": ([start("b"), start("a")], TWO_OPEN),
        "a second prompt in one turn": ([start("a"), start("a"), end("a")], [([0, 1, 2], [1, 2])]),
        "an id that is used again": ([start("a"), end("a"), start("a"), end("a")], [([0, 1], [1]), ([2, 3], [3])]),
        "a second end with no id": ([start(), end(), end()], ONE_THEN_STRANGE_END),
        "a second end with a later id": ([start("a"), end("a"), end("b")], ONE_THEN_STRANGE_END),
        "a second end with an earlier id": ([start("b"), end("b"), end("a")], ONE_THEN_STRANGE_END),
        "a second end with the same id": ([start("a"), end("a"), end("a")], [([0, 1, 2], [1, 2])]),
        "a second end that continues": ([start(), end(), end(continued=True)], [([0, 1, 2], [1, 2])]),
        "two conversations": (
            [start(), start(conversation="other"), end(), end(conversation="other")],
            [([0, 2], [1, 2]), ([1, 3], [2, 3])],
        ),
    },
)
def test_which_end_belongs_to_which_start(entries, turns):
    assert turns_of(entries) == turns


@cases(
    "next_entry, until",
    {
        "another's start an hour later": (start(at=7000 + HOUR, conversation="other"), 3),
        "another's start over an hour later": (start(at=7001 + HOUR, conversation="other"), 1),
        "another's start a day later": (start(at=24 * HOUR, conversation="other"), 1),
        "another's start soon after": (start(at=7001, conversation="other"), 3),
        "another's end a day later": (end(at=24 * HOUR, conversation="other"), 3),
        "a checkpoint a day later": (replace(BY_HAND, created=24 * HOUR), 3),
        "an operation with a turn's label": (replace(APPLY, label=BEFORE_TURN, created=24 * HOUR), 3),
        "its own undo": (undo_of(0), 1),
        "the undo of something else": (undo_of(9), 3),
    },
)
def test_when_a_turn_that_never_ends_is_given_up(next_entry, until):
    first, *_ = turns_of([start(at=7000), next_entry, BY_HAND])
    assert first == ([0], list(range(1, until + 1)), "no end")


WAITING = [start("a"), end("a", running=("t",))]
CUT_OFF = [start("a"), end("a", interrupted=True)]


@cases(
    "entries, turns",
    {
        "it still runs": ([*WAITING, BY_HAND], [([0, 1], [1, 2, 3], "running")]),
        "it is undone while it runs": ([*WAITING, undo_of(0), BY_HAND], [([0, 1], [1, 2])]),
        "it ends": ([*WAITING, end(finished=("t",)), BY_HAND], [([0, 1, 2], [1, 2])]),
        "it is reported": ([*WAITING, start(finished=("t",)), end(), BY_HAND], [([0, 1, 2, 3], [1, 2, 3])]),
        "the report has no end": ([*WAITING, start(finished=("t",))], [([0, 1, 2], [1, 2, 3], "no end")]),
        "the host quits": ([*WAITING, end(interrupted=True), BY_HAND], [([0, 1, 2], [1, 2])]),
        "a later end no longer lists it": ([*WAITING, start(), end(), BY_HAND], [([0, 1], [1, 2, 3]), ([2, 3], [3])]),
        "a later end still lists it": (
            [*WAITING, start(), end(running=("t",))],
            [([0, 1], [1, 2, 3, 4], "running"), ([2, 3], [3])],
        ),
        "it ends during a later turn": (
            [*WAITING, start(), end(finished=("t",)), end()],
            [([0, 1, 3], [1, 2, 3]), ([2, 4], [3, 4])],
        ),
        "a later turn is interrupted": (
            [*WAITING, start(), end(interrupted=True)],
            [([0, 1], [1, 2, 3]), ([2, 3], [3])],
        ),
        "its report displaces a later turn": (
            [*WAITING, start(), start(finished=("t",)), end()],
            [([0, 1, 3, 4], [1, 2, 3, 4]), ([2], [3], "no end")],
        ),
        "a report on two turns' tasks": (
            [*WAITING, start(), end(running=("t", "u")), start(finished=("t", "u")), end()],
            [([0, 1], [1, 2, 3, 4]), ([2, 3, 4, 5], [3, 4, 5])],
        ),
        "a report after an interruption": (
            [*CUT_OFF, BY_HAND, start(finished=("t",)), end()],
            [([0, 1, 3, 4], [1, 2, 3, 4], "doubt in [2, 3]")],
        ),
        "a second report after an interruption": (
            [*CUT_OFF, start(finished=("t",)), end(), start(finished=("u",)), end()],
            [([0, 1, 2, 3, 4, 5], [1, 2, 3, 4, 5], "doubt in [2]")],
        ),
        "a report after two interruptions": (
            [*CUT_OFF, end(interrupted=True, continued=True), start(finished=("t",)), end()],
            [([0, 1, 2, 3, 4], [1, 2, 3, 4], "doubt in [3]")],
        ),
        "a report after the host quit": (
            [*WAITING, end(interrupted=True), start(finished=("t",)), end()],
            [([0, 1, 2, 3, 4], [1, 2, 3, 4], "doubt in [3]")],
        ),
        "an interruption that spares the task": (
            [*WAITING, end(interrupted=True, running=("t",)), start(finished=("t",)), end()],
            [([0, 1, 2, 3, 4], [1, 2, 3, 4])],
        ),
    },
)
def test_how_long_a_turn_with_background_work_lasts(entries, turns):
    assert turns_of(entries) == turns


AWAY = [start("a"), end("a", left=True), BY_HAND]


@cases(
    "entries, turns",
    {
        "it stays away": (AWAY, ONE),
        "it comes back": ([*AWAY, start("a"), end("a")], [([0, 1, 3, 4], [1, 4])]),
        "it comes back, and is prompted again": (
            [*AWAY, start("a"), start("a"), end("a")],
            [([0, 1, 3, 4, 5], [1, 4, 5])],
        ),
        "another turn begins": ([*AWAY, start("b"), end("b")], [([0, 1], [1]), ([3, 4], [4])]),
        "a report brings it back": ([*AWAY, start(finished=("t",)), end()], [([0, 1, 3, 4], [1, 2, 3, 4])]),
        "it was found elsewhere": ([start(), end(left=True, interrupted=True)], [([0, 1], [1], "left unseen")]),
    },
)
def test_a_turn_does_not_own_the_time_that_it_spent_elsewhere(entries, turns):
    assert turns_of(entries) == turns


def test_an_operation_has_a_span_of_its_own_between_two_entries():
    last, operation, first = read_steps(log_of([BY_HAND, APPLY, BY_HAND]))
    (span,) = operation.spans
    assert (span.old, span.new, span.is_operation) == (hash_at(1), "after", True)
    assert 1 < span.at < last.spans[0].at
    assert not last.spans[0].is_operation
    assert [oddities(step) for step in (last, operation, first)] == [[], [], ["no start"]]


def test_a_turn_that_is_under_way_goes_on_from_what_an_operation_left():
    _, turn = read_steps(log_of([start(), APPLY]))
    assert [(span.old, span.new, span.is_operation) for span in turn.spans] == [
        (hash_at(0), hash_at(1), False),
        ("after", None, False),
    ]


def test_a_turn_is_named_by_its_last_entry_and_the_start_of_its_prompt():
    (turn,) = read_steps(log_of([start("a", prompt="p" * 70), start("a"), end("a")]))
    assert (turn.id, turn.title) == (hash_at(0), f"222222222222 ('{'p' * 60}')")
    assert read_steps(log_of([start()]))[0].title == "000000000000"


@cases(
    "entry, moved",
    {
        "an apply": (replace(APPLY, head="old"), False),
        "a land": (replace(APPLY, head="old", tip="new"), True),
        "a sync that moved nothing": (replace(APPLY, head="old", tip="old"), False),
        "a turn": (replace(start(), head="old", tip="new"), False),
    },
)
def test_only_an_operation_with_a_new_tip_has_moved_head(entry, moved):
    assert read_steps(log_of([entry]))[0].moved_head is moved


@cases(
    "entries, interrupted, had_background",
    {
        "a whole turn": ([start(), end()], False, False),
        "no end": ([start()], True, False),
        "an interruption": (CUT_OFF, True, False),
        "a task that runs": (WAITING, False, True),
        "a report": ([start(finished=("t",)), end()], False, True),
        "an operation": ([APPLY], False, False),
    },
)
def test_what_a_step_is_warned_about(entries, interrupted, had_background):
    (step,) = read_steps(log_of(entries))
    assert (step.interrupted, step.had_background) == (interrupted, had_background)


@cases(
    "entries, chosen",
    {
        "checkpoints, but for the first": ([BY_HAND] * 3, [2, 1]),
        "not the checkpoint after an operation": ([BY_HAND, APPLY, BY_HAND, BY_HAND], [3, 1]),
        "no checkpoint where there are turns": ([BY_HAND, BY_HAND, start(), end(), BY_HAND], [2]),
        "no undo": ([start(), end(), APPLY, undo_of(2)], [2, 0]),
    },
)
def test_which_steps_undo_may_choose(entries, chosen):
    assert firsts(candidates(read_steps(log_of(entries)))) == chosen


@cases(
    "entries, unfinished, standing",
    {
        "one": ([APPLY, undo_of(0)], [], [1]),
        "one that was killed": ([APPLY, undo_of(0)], [1], []),
        "one that was taken back": ([APPLY, undo_of(0), undo_of(1)], [], [2]),
        "one that was partly taken back": ([APPLY, undo_of(0), undo_of(1, "a")], [], [2, 1]),
        "one whose undo was taken back": ([APPLY, undo_of(0), undo_of(1), undo_of(2)], [], [3, 1]),
    },
)
def test_which_undos_stand(entries, unfinished, standing):
    assert firsts(standing_undos(read_steps(log_of(entries)), map(hash_at, unfinished))) == standing


def test_a_prompt_is_kept_as_one_line_of_200_characters():
    assert start_of(" a\n b ") == "a b"
    assert start_of("x" * 200) == "x" * 200
    assert start_of("x" * 201) == start_of("x" * 900) == "x" * 199 + "…"
    assert start_of(" " * 3999 + "ab") == "a"


def test_a_checkpoint_is_within_a_turn_from_its_start_to_its_end():
    lasts = [start(), end(), None, Checkpoint(label=BEFORE_TURN), replace(start(), label="later")]
    assert [is_within_turn(last, "by hand") for last in lasts] == [True, False, False, False, False]
    assert [is_within_turn(None, label) for label in (AFTER_TURN, BEFORE_TURN, "")] == [True, False, False]
    assert not any(is_edge(replace(start(), kind=kind)) for kind in CheckpointKind if kind != "checkpoint")


def forgetting(entries, *named):
    return places(to_forget(set(map(hash_at, named)), [Listed(each, "main") for each in log_of(entries)]))


def test_a_turn_is_forgotten_whole_and_from_its_start():
    assert forgetting([BY_HAND, start(), end(), start(), end()], 2) == [1, 2]


def test_a_checkpoint_inside_a_turn_is_forgotten_only_with_the_turn():
    entries = [start("a"), BY_HAND, start("a"), end("a")]
    with pytest.raises(RefusedError, match=r"part of the turn 3{12}\."):
        forgetting(entries, 1)
    assert forgetting(entries, 1, 3) == [0, 1, 2, 3]


def test_a_rescue_is_forgotten_before_its_own_marks():
    rescue = Checkpoint(kind=CheckpointKind.RESCUE)
    own, others = (Checkpoint(kind=CheckpointKind.APPLIED, sandbox=hash_at(place)) for place in (2, 3))
    assert forgetting([own, others, rescue, rescue, replace(BY_HAND, sandbox=hash_at(2))], 2) == [2, 0]


@cases(
    "witness, hint",
    {
        "a sandbox's mark": (Checkpoint(kind=CheckpointKind.APPLIED), "Remove the sandbox"),
        "a rescue's mark": (Checkpoint(kind=CheckpointKind.APPLIED, sandbox=hash_at(9)), "Name 999999999999 too"),
        "a rescue": (Checkpoint(kind=CheckpointKind.RESCUE, sandbox="box"), "Name 222222222222 too"),
    },
)
def test_the_only_record_that_work_was_taken_back_is_not_forgotten(witness, hint):
    with pytest.raises(RefusedError) as refusal:
        forgetting([APPLY, undo_of(0), replace(witness, operation="apply")], 1)
    assert hint in refusal.value.hint
    assert forgetting([APPLY, undo_of(0), replace(witness, operation="another")], 1) == [1]


@cases(
    "rescue, why",
    {
        "not landed": ({"landed": False}, "not known to have landed"),
        "not landed, with files aside": ({"landed": False, "aside": "x"}, "not known to have landed"),
        "landed, with files aside": ({"landed": True, "aside": "x"}, "files set aside"),
    },
)
def test_a_rescue_that_may_be_needed_is_forgotten_only_with_discard(rescue, why):
    checkpoint = Checkpoint(hash_at(1), kind=CheckpointKind.RESCUE, **rescue)
    with pytest.raises(RefusedError, match=why):
        check_named(checkpoint, discard=False)
    check_named(checkpoint, discard=True)
    check_named(replace(checkpoint, landed=True, aside=None), discard=False)
