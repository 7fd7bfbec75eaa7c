"""The domain's decisions, with no git and no disk."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandkeeper import NotFoundError, UsageError
from sandkeeper.checkpoints import edits as rewriting
from sandkeeper.checkpoints.changes import GITLINK, Edit, Entry
from sandkeeper.checkpoints.checkpoint import (
    Checkpoint,
    CheckpointKind,
    Skipped,
    SkipReason,
    Snapshot,
    choose,
    is_under,
)
from sandkeeper.checkpoints.retention import Listed, expired
from sandkeeper.domain import rules
from sandkeeper.domain.rules import DirectoryFacts, ProcessUse, UsageFacts
from sandkeeper.domain.sandbox import SandboxStatus
from sandkeeper.domain.settings import Settings
from sandkeeper.work import work

from samples import KEPT
from tables import cases

always = settings(derandomize=True, database=None, deadline=None)

stored = st.sampled_from([SandboxStatus.CREATING, SandboxStatus.ACTIVE, SandboxStatus.REMOVING])
records = st.builds(replace, st.just(KEPT), held=st.booleans(), status=stored)
lives = st.builds(UsageFacts, st.booleans(), st.booleans(), st.floats(0, 200))
somewhere = st.none() | st.just(Path("/x"))
places = st.builds(
    DirectoryFacts,
    *[st.booleans()] * 4,
    st.sampled_from([(), ("x",)]),
    somewhere,
    st.none() | st.just(ProcessUse(7, "server", Path("/s/id/box"))),
    somewhere,
    st.booleans(),
    st.booleans(),
)


@always
@given(records, lives, places)
def test_a_purge_takes_nothing_that_is_alive_or_is_not_provably_ours(record, life, place):
    if rules.judge(record, life, place).reclaim:
        assert not (life.owned or life.in_use or place.used_by or place.mount or place.moved_to)
        assert place.marked or not place.present
        if place.present and record.status is not SandboxStatus.CREATING:
            assert place.same_directory
            assert not (place.beside or place.source_gone or place.damaged)


@always
@given(records, st.floats(0, 200))
def test_an_undisturbed_sandbox_is_taken_exactly_when_its_time_is_up(record, idle):
    due = record.held or record.status is not SandboxStatus.ACTIVE or idle >= 100
    assert rules.judge(record, UsageFacts(idle=idle), DirectoryFacts()).reclaim == due


@always
@given(records, places)
def test_discard_gives_up_work_but_never_somebody_elses_things(record, place):
    refusal = rules.obstacle(record, place, discard=True)
    assert refusal or not (place.used_by or place.mount or place.moved_to or (place.present and not place.marked))
    assert not refusal or rules.obstacle(record, place)


def test_a_sandbox_with_a_visitor_is_not_called_idle():
    place = DirectoryFacts(used_by=ProcessUse(7, "server", KEPT.path))
    assert rules.judge(KEPT, UsageFacts(idle=60), place) == (False, "Process 7 (server) is working in it.")


def test_a_sandbox_never_lives_again():
    for status in SandboxStatus:
        for end in (SandboxStatus.REMOVED, SandboxStatus.ERRORED):
            with pytest.raises(UsageError):
                end.to(status)


@cases(
    "start, tree, staged, commits, expected",
    {
        "nothing": (Snapshot("a"), "a", None, (), False),
        "a file": (Snapshot("a"), "b", None, (), True),
        "the index": (Snapshot("a"), "a", "c", (), True),
        "a commit": (Snapshot("a"), "a", None, ("c",), True),
        "no start to go by": (None, "a", None, (), True),
    },
)
def test_what_is_work(start, tree, staged, commits, expected):
    assert work.has_work(start, Snapshot(tree), staged, commits) is expected


@pytest.mark.parametrize("blob, expected", [("at the start", False), ("in the file", False), ("nowhere else", True)])
def test_staged_content_is_work_only_if_nothing_else_has_it(blob, expected):
    start = Snapshot("t", staged={"f": "at the start"})
    assert work.is_only_staged({"f": blob}, start, {"f": "in the file"}.get) is expected


@cases(
    "reason, as_at_start, applying, own, expected",
    {
        "a pipe": (SkipReason.SPECIAL, False, False, True, False),
        "a large file": (SkipReason.TOO_LARGE, False, False, False, True),
        "one that it was made with": (SkipReason.TOO_LARGE, True, False, True, False),
        "a clean clone": (SkipReason.NESTED, False, False, False, False),
        "a clean clone, to be applied": (SkipReason.NESTED, False, True, False, True),
        "a clone with a commit": (SkipReason.NESTED, False, False, True, True),
        "a clean submodule, to be applied": (SkipReason.SUBMODULE, False, True, False, False),
    },
)
def test_which_skipped_paths_hold_work(reason, as_at_start, applying, own, expected):
    found = work.holds_work(Skipped("p", reason), as_at_start=as_at_start, applying=applying, has_own_work=lambda: own)
    assert found is expected


paths = st.sampled_from(["a", "a/b", "a/b/c", "ab", "b", ".gitignore"])
entries = st.none() | st.builds(Entry, st.sampled_from(["100644", GITLINK]), st.sampled_from("12"))
edits = st.lists(st.builds(Edit, paths, entries, entries).filter(lambda e: e.old != e.new), unique_by=lambda e: e.path)
some_paths = st.lists(paths, max_size=2).map(tuple)


@always
@given(edits, some_paths, some_paths, some_paths)
def test_a_restore_makes_every_edit_but_those_that_it_may_not(edits, left_out, ignored, chosen):
    made = rewriting.to_restore(edits, Snapshot("t", ignored=left_out), ignored, chosen)
    for edit in edits:
        unseen = edit.path in ignored or any(f"{edit.path}/".startswith(f"{each}/") for each in left_out)
        asked = not chosen or any(f"{edit.path}/".startswith(f"{each}/") for each in chosen)
        assert (edit in made) == (asked and not edit.is_submodule and not (unseen and not edit.new))


def test_an_undo_deletes_what_its_operation_added_though_it_is_ignored():
    edit, undo = Edit("a", Entry("100644", "1"), None), Snapshot("t", ignored=("a",), planned={"a": "added"})
    assert rewriting.to_restore([edit], undo, {"a"}, ()) == [edit]


@always
@given(edits, some_paths)
def test_a_merge_never_deletes_what_their_side_did_not_look_at(edits, left_out):
    made = rewriting.to_merge(edits, Snapshot("t", ignored=left_out))
    assert not any(edit.is_submodule or (not edit.new and is_under(edit.path, left_out)) for edit in made)
    assert all(edit in made for edit in edits if edit.new and not edit.is_submodule)


@always
@given(edits, st.integers(0, 6))
def test_a_killed_rewrite_is_finished_unless_something_else_has_changed(planned, count):
    done, other = planned[:count], Edit("other", None, Entry("100644", "9"))
    assert rewriting.still_to_do(planned, done, ()) == planned[count:]
    assert rewriting.still_to_do(planned, [*done, other], ()) is None
    assert rewriting.still_to_do(planned, [*done, other], {"other"}) == planned[count:]
    if planned:
        assert rewriting.still_to_do(planned, [replace(planned[0], new=other.new)], ()) is None


listings = st.lists(st.tuples(st.sampled_from(CheckpointKind), st.sampled_from("xy"), st.integers(0, 20)), max_size=12)


@always
@given(listings, st.sets(st.sampled_from("xy")), st.integers(1, 3))
def test_retention_keeps_the_newest_and_lets_the_rest_go(rows, living, keep):
    listed = [Listed(Checkpoint(str(n), "", kind, created), of) for n, (kind, of, created) in enumerate(rows)]
    rules = Settings(keep_checkpoints=keep, keep_rescues=10)
    gone = expired(listed, living, rules, now=20)
    for checkpoint, _, _ in listed:
        if checkpoint.kind not in ("checkpoint", "undo", "before run"):
            assert (checkpoint in gone) == (checkpoint.kind is CheckpointKind.RESCUE and checkpoint.created < 10)
    for workspace in "xy":
        history = [c for c, of, _ in listed if of == workspace and c.kind in ("checkpoint", "undo", "before run")]
        staying = [each for each in history if each not in gone]
        assert staying == history[:keep] or (workspace not in living and staying == [])


def test_a_label_wins_over_a_hash_and_a_short_prefix_stays_in_its_workspace():
    ours, labelled, theirs = Checkpoint("12345"), Checkpoint("abcde", "12"), Checkpoint("12399")
    assert choose("12", [ours, labelled], list) is labelled
    assert choose("123", [ours], lambda: [ours, theirs]) is ours
    assert choose("1239", [ours], lambda: [ours, theirs]) is theirs
    with pytest.raises(NotFoundError):
        choose("123", [ours, theirs], list)
