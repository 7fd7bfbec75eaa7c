"""The signs by which a file is taken for an ignored one that has moved. The stamps are made up, to be exact."""

from pathlib import Path
from types import SimpleNamespace

from sandkeeper.checkpoints.changes import Edit, Entry
from sandkeeper.checkpoints.checkpoint import Checkpoint, LeftOutNote, Snapshot, Stamp
from sandkeeper.checkpoints.moved import MovedFiles

from tables import cases

SECOND = 10**9
SECRET = Stamp(modified=5 * SECOND, size=7, mode=0o644, inode=1, changed=6 * SECOND)
STRANGER = Stamp(modified=50 * SECOND, size=70, mode=0o644, inode=2, changed=50 * SECOND)
FOLDER = Stamp(modified=5 * SECOND, size=12345)
BLOB, OLDER_BLOB = Entry("100644", "now"), Entry("100644", "then")
THEN = Checkpoint("then", created=10, previous="earlier")


def snapshot(stamps):
    return Snapshot("tree", ignored=tuple(stamps), stamps=stamps)


def is_spared(then, now, *, path="new", becomes=None, others=(), given_back=(), born=0, log=(THEN,), **more):
    """The left-out files were `then`, and the disk has `now`. `log` is oldest first, and `saved` has its stamps."""
    saved = {"then": then, **more.get("saved", {})}
    operation = SimpleNamespace(
        workspace=SimpleNamespace(location=SimpleNamespace(root=Path("/r"))),
        refs=SimpleNamespace(log=lambda _: log[::-1]),
        saved=lambda commit: snapshot(saved.get(commit, {})),
        exists=now.__contains__,
    )
    stamps = SimpleNamespace(
        take=lambda _, paths: {each: now[each] for each in paths if each in now},
        of_file=lambda _, each: now.get(each),
        born=lambda _: born,
        now=lambda: more.get("clock", 100 * SECOND),
    )
    moved = MovedFiles(operation, stamps, "then", snapshot(then), given_back)
    return moved.among([Edit(path, BLOB, becomes), *others]) == {path}


@cases(
    "file, options, spared",
    {
        "a stranger": (STRANGER, {}, False),
        "it has gone too": (None, {}, False),
        "the same name": (STRANGER, {"path": "b/secret"}, True),
        "in a folder of that name": (STRANGER, {"path": "b/secret/c"}, True),
        "the name of the folder that it was in": (STRANGER, {"path": "b/a"}, False),
        "the same name, but it was there before": (STRANGER, {"path": "b/secret", "becomes": OLDER_BLOB}, False),
        "the same size": (STRANGER._replace(size=7), {}, True),
        "the same size, over another file": (STRANGER._replace(size=7), {"becomes": OLDER_BLOB}, False),
        "the same size and time, over another file": (SECRET._replace(inode=2), {"becomes": OLDER_BLOB}, True),
        "an older file": (STRANGER._replace(modified=1), {}, False),
        "a lower inode": (STRANGER._replace(inode=0), {}, False),
        "the same inode": (STRANGER._replace(inode=1), {"born": SECRET.changed - 1}, True),
        "the same inode, never changed": (STRANGER._replace(inode=1), {"born": SECRET.changed}, True),
        "the same inode, used again": (STRANGER._replace(inode=1), {"born": SECRET.changed + 1}, False),
        "its contents come back elsewhere": (SECRET, {"others": [Edit("c", None, BLOB)]}, False),
        "a private copy comes back": (SECRET, {"given_back": {"a/secret"}}, False),
    },
)
def test_when_an_ignored_file_has_gone(file, options, spared):
    now = {options.get("path", "new"): file} if file else {}
    assert is_spared({"a/secret": SECRET}, now, **options) is spared


def test_a_copy_of_a_file_that_is_still_there_goes():
    assert not is_spared({"secret": SECRET}, {"secret": SECRET, "new": SECRET})


def test_a_file_that_moved_and_was_replaced_stays():
    for replacement in (STRANGER, SECRET._replace(modified=1)):
        assert is_spared({"secret": SECRET}, {"secret": replacement, "new": SECRET})


def test_an_empty_file_is_not_known_by_its_size_nor_a_cache_by_its_name():
    assert not is_spared({"secret": SECRET._replace(size=0)}, {"new": STRANGER._replace(size=0)})
    assert is_spared({"secret": SECRET._replace(size=1)}, {"new": STRANGER._replace(size=1)})
    assert not is_spared({"x.pyc": SECRET}, {"b/x.pyc": STRANGER}, path="b/x.pyc")


FIRST = Checkpoint("first", created=2)
NEXT = Checkpoint("next", created=20, previous="then")
LAST = Checkpoint("last", created=30, previous="next")


@cases(
    "modified, options, spared",
    {
        "it was there by then": (7 * SECOND, {}, True),
        "at that very moment": (10 * SECOND, {"log": (FIRST, THEN, NEXT)}, True),
        "just after": (10 * SECOND + 1, {"log": (FIRST, THEN, NEXT)}, False),
        "the checkpoint has expired": (5 * SECOND + 1, {"log": (NEXT,)}, False),
        "it has expired, but the file is as old as the folder": (5 * SECOND, {"log": (NEXT,)}, True),
        "it is known only as the next one's files": (7 * SECOND, {"log": (Checkpoint("x", created=8), NEXT)}, True),
        "the checkpoint is another workspace's": (1, {"log": (FIRST,)}, False),
        "the clock was put back": (7 * SECOND, {"clock": 9 * SECOND}, False),
        "the clock has stood still": (7 * SECOND, {"clock": 10 * SECOND}, False),
    },
)
def test_when_a_large_folder_has_gone(modified, options, spared):
    assert is_spared({"data": FOLDER}, {"new": STRANGER._replace(modified=modified)}, **options) is spared


def loss(n):
    return Checkpoint(f"c{n}", previous=f"p{n}", left_out=LeftOutNote(unsaved=("secret",)))


@cases(
    "log, seen_by, spared",
    {
        "the newest checkpoint": ((THEN, NEXT, LAST), "last", True),
        "the one before its loss": ((THEN, loss(0), LAST), "p0", True),
        "an earlier loss": ((loss(0), THEN, LAST), "p0", False),
        "the loss that is gone back to": ((Checkpoint("then", previous="p0", left_out=loss(0).left_out),), "p0", False),
        "any loss, if going back to another workspace's": ((loss(0), LAST), "p0", True),
        "one that tells of no loss": ((THEN, Checkpoint("c0", previous="p0"), LAST), "p0", False),
        "the twentieth loss from the end": ((THEN, *map(loss, range(20))), "p0", True),
        "the one before that": ((THEN, *map(loss, range(21))), "p0", False),
    },
)
def test_when_a_file_was_made_later_then_moved_and_edited(log, seen_by, spared):
    edited = STRANGER._replace(inode=SECRET.inode)
    assert is_spared({}, {"new": edited}, log=log, saved={seen_by: {"secret": SECRET}}) is spared
