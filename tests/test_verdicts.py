"""Why a purge takes or leaves a sandbox or a checkpoint, at the edges of each rule."""

from dataclasses import replace
from pathlib import Path

from sandkeeper.checkpoints.checkpoint import Checkpoint, CheckpointKind
from sandkeeper.checkpoints.retention import Listed, expired
from sandkeeper.domain.rules import DirectoryFacts, ProcessUse, UsageFacts, judge, obstacle
from sandkeeper.domain.sandbox import SandboxStatus
from sandkeeper.domain.settings import Settings

from samples import KEPT
from tables import cases

CREATING, REMOVING = (replace(KEPT, status=SandboxStatus(status)) for status in ("creating", "removing"))
DUE, GONE = UsageFacts(idle=100), {"present": False}


@cases(
    "record, life, place, taken, reason",
    {
        "just short of its time": (KEPT, UsageFacts(idle=99), DirectoryFacts(), False, "idle for 1m of its 1m."),
        "just at its time": (KEPT, DUE, DirectoryFacts(), True, "idle for 1m."),
        "long overdue": (KEPT, UsageFacts(idle=7200), DirectoryFacts(), True, "idle for 2h."),
        "held": (replace(KEPT, held=True), UsageFacts(), DirectoryFacts(), True, "Its owner has died."),
        "owned": (KEPT, UsageFacts(owned=True, idle=100), DirectoryFacts(), False, "Its owner is alive."),
        "new": (KEPT, UsageFacts(), DirectoryFacts(), False, "idle for 0s"),
        "in use": (KEPT, UsageFacts(in_use=True, idle=100), DirectoryFacts(), False, "A command is running"),
        "in use, and not due": (KEPT, UsageFacts(in_use=True), DirectoryFacts(), False, "idle for 0s"),
        "in use by a known process": (
            KEPT,
            UsageFacts(in_use=True, idle=100),
            DirectoryFacts(used_by=ProcessUse(7, "sh", KEPT.path)),
            False,
            "Process 7 (sh) is working in it.",
        ),
        "half made": (CREATING, UsageFacts(), DirectoryFacts(beside=("x",)), True, "creation was cut short"),
        "half removed": (REMOVING, UsageFacts(), DirectoryFacts(), True, "removal was cut short"),
        "half removed, with a stranger beside it": (
            REMOVING,
            UsageFacts(),
            DirectoryFacts(beside=("x",)),
            False,
            "also holds",
        ),
        "deleted": (KEPT, UsageFacts(), DirectoryFacts(**GONE), True, "has been deleted"),
        "deleted, with its claim": (
            KEPT,
            UsageFacts(),
            DirectoryFacts(**GONE, marked=False, claim_present=False),
            True,
            "deleted",
        ),
        "replaced": (KEPT, DUE, DirectoryFacts(same_directory=False), False, "somebody else's"),
    },
)
def test_a_sandbox(record, life, place, taken, reason):
    verdict = judge(record, life, place)
    assert verdict.reclaim is taken
    assert reason in verdict.reason


@cases(
    "record, facts, said, even_with_discard",
    {
        "unmarked": (CREATING, {"marked": False}, "somebody else's", True),
        "an unmarked claim": (KEPT, {"marked": False, **GONE}, "somebody else's", True),
        "a claim that was never marked": (CREATING, {"marked": False, **GONE}, "", False),
        "a claim that has lost its mark": (REMOVING, {"marked": False, **GONE}, "", False),
        "no claim": (KEPT, {"marked": False, "claim_present": False, **GONE}, "", False),
        "a mount": (CREATING, {"mount": Path("/m")}, "mounted at '/m'", True),
        "moved": (KEPT, {"moved_to": Path("/a b")}, "move -f -f '/a b' /s/id/box", True),
        "a file beside it": (REMOVING, {"beside": ("x",)}, "also holds 'x'", False),
        "a file where it was": (KEPT, {"beside": ("x",), **GONE}, "also holds 'x'", False),
        "a file beside one that was given up": (REMOVING, {"beside": ("x",), **GONE}, "", False),
        "a file beside a half-made one": (CREATING, {"beside": ("x",)}, "", False),
        "another directory": (KEPT, {"same_directory": False}, "somebody else's", False),
        "no directory": (KEPT, {"same_directory": False, **GONE}, "", False),
        "no source": (KEPT, {"source_gone": True}, "moved or deleted", False),
        "no source and no directory": (KEPT, {"source_gone": True, **GONE}, "", False),
        "damaged": (KEPT, {"damaged": True}, "Put the entry back", False),
        "damaged and deleted": (KEPT, {"damaged": True, **GONE}, "", False),
        "damaged, with a remedy": (KEPT, {"damaged": True, "remedy": "mend", **GONE}, "repair it: mend", False),
    },
)
def test_what_stands_in_the_way_of_a_removal(record, facts, said, even_with_discard):
    directory = DirectoryFacts(**facts)
    refusal = obstacle(record, directory)
    assert bool(refusal) == bool(said)
    assert not refusal or said in f"{refusal.message} {refusal.hint}"
    assert bool(obstacle(record, directory, discard=True)) is even_with_discard


def listed(commit, kind="checkpoint", created=0, unfinished=False, **more):
    return Listed(Checkpoint(commit, kind=CheckpointKind(kind), created=created, **more), "gone", unfinished)


@cases(
    "rows, going",
    {
        "a rescue just at its time": ([listed("r", "rescue", 90)], ""),
        "a rescue just past it": ([listed("r", "rescue", 89)], "r"),
        "a history just at its time": ([listed("a", created=90), listed("b"), listed("c")], "c"),
        "a recent history": ([listed("a", created=95), listed("b")], ""),
        "a history just past it": ([listed("a", created=89), listed("b")], "ab"),
        "the history of a sandbox elsewhere": ([listed("a"), listed("s", "start")], ""),
        "a history with a rescue": ([listed("a"), listed("r", "rescue", 95)], ""),
        "a history with a rescue just at its time": ([listed("a"), listed("r", "rescue", 90)], ""),
        "a history with an expired rescue": ([listed("a"), listed("r", "rescue", 89)], "ar"),
        "a rescue's mark": ([listed("r", "rescue", 95), listed("m", "applied", sandbox="r")], ""),
        "an expired rescue's mark": ([listed("r", "rescue"), listed("m", "applied", sandbox="r")], "mr"),
        "a sandbox's mark": ([listed("m", "applied")], ""),
        "a sandbox's checkpoints and rescue": (
            [listed(kind, kind, 95, sandbox="box") for kind in ("checkpoint", "undo", "rescue", "start")],
            "",
        ),
        "an unfinished undo": ([listed("u", "undo", 95, True), listed("u", "undo", 95), listed("a")], ""),
        "an unfinished undo that is no longer in the log": ([listed("u", "undo", 95, True)], "u"),
        "an expired unfinished undo": ([listed("u", "undo", 0, True), listed("u", "undo")], "uu"),
    },
)
def test_the_checkpoints_of_a_workspace_that_is_gone(rows, going):
    gone = expired(rows, (), Settings(keep_checkpoints=2, keep_rescues=10), now=100)
    assert sorted(each.commit for each in gone) == list(going)
