"""Tables of the core's small decisions, each with the reason that it gives. No git and no disk."""

from dataclasses import replace
from pathlib import Path

import pytest

from sandkeeper import ConflictError, Finding, Purge
from sandkeeper.checkpoints.changes import GITLINK, PRIVATE, Edit, Entry
from sandkeeper.checkpoints.checkpoint import LeftOutNote, PrivateEdit, Snapshot, Stamp
from sandkeeper.checkpoints.edits import added_by, in_doubt, still_to_do
from sandkeeper.checkpoints.permissions import after_writing, mask_for
from sandkeeper.checkpoints.private import from_now, left_to_write, reversal_of
from sandkeeper.domain.settings import Settings
from sandkeeper.domain.workspace import OpenWorkspace, digest
from sandkeeper.work.room import purge_with_room

from samples import KEPT, SOURCE
from tables import cases


def test_the_names_of_locks_and_refs_are_as_the_releases_made_them():
    assert digest("a", 1) == "05a9c569a185ac60"
    assert (SOURCE.key, SOURCE.sandbox_name, SOURCE.plain) == (digest("/r/.git", "main"), None, False)
    assert (KEPT.location.key, KEPT.location.sandbox_name) == ("id", "box")
    assert KEPT.location.git_dir == Path("/r/.git/worktrees/sandkeeper-id")
    assert replace(KEPT, source=replace(SOURCE, plain=True)).location.git_dir == SOURCE.common_dir


def test_a_worktree_of_a_bare_repository_is_not_bare():
    locations = (SOURCE, KEPT.location, replace(SOURCE, git_dir=Path("/a")))
    assert [OpenWorkspace(each, Settings(), {"core.bare": "Yes"}).is_bare for each in locations] == [True, False, False]
    assert not OpenWorkspace(SOURCE, Settings(), {"core.bare": "Off"}).is_bare


@cases(
    "mode, mask",
    {
        "open to all": (0o777, 0),
        "the usual file": (0o644, 0o022),
        "the usual program": (0o755, 0o022),
        "private": (0o600, 0o077),
        "for the group": (0o640, 0o027),
        "not for the group": (0o604, 0o072),
        "read only": (0o444, 0o222),
        "nothing": (0, 0o277),
    },
)
def test_a_mask_is_what_a_mode_lacks(mode, mask):
    assert mask_for(mode) == mask


@cases(
    "has, written, after",
    {
        "the same": (0o022, 0o022, {}),
        "a wider one": (0o077, 0o022, {}),
        "a narrower one": (0o022, 0o077, {"a": 0o077}),
        "each lacks something": (0o007, 0o072, {"a": 0o077}),
        "the owner may write again": (0o222, 0o027, {"a": 0o027}),
    },
)
def test_writing_a_file_never_widens_its_permissions(has, written, after):
    assert after_writing({"": has}, {"": written}, ["a"]) == {"": has, **after}


FILE, OTHER, MODULE = Entry("100644", "1"), Entry("100644", "2"), Entry(GITLINK, "3")


def test_an_edit_is_private_or_a_submodules_if_either_side_is():
    sides = [(FILE, None), (None, MODULE), (Entry(PRIVATE, "c"), FILE), (FILE, Entry("120000", "4"))]
    edits = [Edit("a", *each) for each in sides]
    assert [edit.is_submodule for edit in edits] == [False, True, False, False]
    assert [edit.is_private for edit in edits] == [False, False, True, False]


def test_deletions_are_in_doubt_only_if_new_ignore_rules_come_back():
    others = [Edit("gone", FILE, None), Edit("module", MODULE, None), Edit("changed", FILE, OTHER)]
    assert in_doubt([*others, Edit("sub/.gitignore", None, FILE)]) == ["gone"]
    assert in_doubt([*others, Edit(".gitignore", FILE, None), Edit("not.gitignore", None, FILE)]) == []


def test_an_undo_knows_what_was_added():
    assert added_by(Snapshot("t", planned={"a": "added", "d": "deleted", "m": "modified"})) == {"a"}


@pytest.mark.parametrize("planned, found", [(FILE, OTHER), (OTHER, FILE)])
def test_a_killed_rewrite_is_not_finished_over_other_contents(planned, found):
    assert still_to_do([Edit("a", None, planned)], [Edit("a", None, found)], ()) is None


def test_a_note_needs_each_copy_that_it_names():
    note = LeftOutNote((("a", "1"), ("b", "2")), edits=(PrivateEdit("a", "", "1"), PrivateEdit("c", "3", "")))
    after = note.after_writing([PrivateEdit("b", "2", ""), PrivateEdit("d", "", "4")])
    assert after.copies == (("a", "1"), ("d", "4"))
    assert after.copies_needed() == {"1": "a", "2": "b", "3": "c", "4": "d"}


def test_a_file_is_unchanged_while_its_time_size_and_mode_are():
    stamp = Stamp(1, 2, 0o644, 4, 5)
    assert [stamp._replace(**{name: 9}).state == stamp.state for name in Stamp._fields] == [0, 0, 0, 1, 1]
    assert Stamp(1, 2) == (1, 2, 0, 0, 0)
    assert Stamp(1, 2).is_of_folder and not stamp.is_of_folder
    assert Snapshot("t", stamps={"a": stamp}) == Snapshot("t")


@cases(
    "copies, reversal",
    {
        "one edit": ([("1", "2")], ("2", "1")),
        "two in a row": ([("1", "2"), ("2", "3")], ("3", "1")),
        "added, then changed": ([("", "2"), ("2", "3")], ("3", "")),
        "deleted": ([("1", "")], ("", "1")),
        "somebody else's in between": ([("1", "2"), ("9", "3")], ("2", "1")),
        "put back in between": ([("1", "2"), ("1", "3")], ("3", "1")),
    },
)
def test_private_edits_are_taken_back_to_the_first_copy(copies, reversal):
    edits = [Edit.of_copies(PrivateEdit(".env", *each)) for each in copies]
    assert reversal_of([Edit("saved", FILE, None), *edits]) == [PrivateEdit(".env", *reversal)]


class OnDisk:
    """A disk with one private file."""

    def __init__(self, copy):
        self.copy = copy

    def matches(self, workspace, path, copy):
        return copy == self.copy


def test_a_private_file_is_given_back_unless_it_has_changed_since():
    wanted = [PrivateEdit(".env", "agents", "mine")]

    def edits_from(copy):
        return from_now(OnDisk(copy), None, wanted, LeftOutNote(((".env", copy),) if copy else ()))

    assert edits_from("agents") == wanted
    assert edits_from("mine") == []
    assert edits_from("") == [PrivateEdit(".env", "", "mine")]
    with pytest.raises(ConflictError):
        edits_from("later")
    assert [left_to_write(OnDisk(copy), None, wanted) for copy in ("agents", "mine", "later")] == [wanted, [], None]


JUNK = Finding(Path("/junk"), "sandbox", "Its owner has died.")
FULL = Finding(Path("/work"), "sandbox", "No space left on device")
BROKEN = Finding(Path("/work"), "sandbox", "Permission denied")


@cases(
    "first, tries_again",
    {
        "room was made": (Purge((JUNK,), (), (FULL,)), True),
        "none was made": (Purge((), (), (FULL,)), False),
        "it failed for another reason": (Purge((JUNK,), (), (BROKEN,)), False),
    },
)
def test_a_purge_tries_again_only_once_it_has_made_room(first, tries_again):
    result = purge_with_room(iter([first, Purge((FULL,), (), ())]).__next__)
    assert result == (Purge((JUNK, FULL), (), ()) if tries_again else first)
