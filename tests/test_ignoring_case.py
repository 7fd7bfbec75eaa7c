"""The rarer things that happen on a disk that ignores case and Unicode form."""

import unicodedata

import pytest

from sandkeeper import Keeper, RefusedError, SandkeeperError
from sandkeeper.testing import Faults

from support import disk
from support.shell import git

# Commit a file that the disk need not have under that name.
PLANT = (
    "git -c core.ignoreCase=false update-index --add --cacheinfo 100644,$(echo twin | git hash-object -w --stdin),{}; "
    "git commit -qm twin; git checkout -q ."
)


@pytest.fixture
def mac(world):
    world.ignore_case(world.scratch)
    world.make_repository()
    world.user("git config core.ignoreCase true")
    return world


def names(root):
    return {name for name in disk.files(root) if not name.startswith(".git")}


@pytest.mark.parametrize("twin", ["readme.md", "SRC/other.py"])
@pytest.mark.parametrize("options", [{}, {"dirty": True}, {"copy": True}], ids=str)
def test_a_commit_that_the_disk_cannot_spell_is_not_work(mac, twin, options):
    mac.user(PLANT.format(twin))
    box = mac.create(**options)
    assert set(map(str.lower, names(box.path))) == set(map(str.lower, names(mac.source)))
    mac.agent("echo new > new.txt")
    with mac.users_doing():
        landing = box.land()
    assert [change.path for change in landing.changes] == ["new.txt"]
    assert not landing.skipped


def test_a_file_and_a_folder_take_each_others_place(mac):
    workspace = Keeper().workspace(mac.source)
    before, files = workspace.checkpoint(), disk.files(mac.source)
    mac.user("rm -r src README.md; echo file > SRC; mkdir readme.md; echo inner > readme.md/inner")
    workspace.restore(before)
    assert disk.files(mac.source) == files


def test_a_renamed_folder_with_a_submodule_is_saved_once(mac):
    mac.user("git clone -q . ../origin; git -c protocol.file.allow=always submodule -q add ../origin src/sub")
    mac.user("git commit -qm sub")
    workspace = Keeper().workspace(mac.source)
    mac.user("mv src between; mv between Src")
    saved = git(mac.source, "ls-tree", "-r", "--name-only", workspace.checkpoint().commit).split()
    assert [name for name in saved if "/" in name] == ["Src/app.py", "Src/lib.py", "Src/sub"]


def test_a_new_file_joins_the_folder_that_is_there(mac):
    box = mac.create()
    mac.agent("mkdir Docs; echo a > Docs/a")
    mac.user("mkdir docs; echo b > docs/b")
    assert [change.path for change in box.apply().changes] == ["docs/a"]
    assert {"docs/a", "docs/b"} <= names(mac.source)
    Keeper().workspace(mac.source).undo()
    assert [name for name in names(mac.source) if "docs" in name.lower()] == ["docs/b"]


def test_an_ignored_file_in_another_case_is_not_overwritten(mac):
    box = mac.create()
    mac.agent("echo agent > .ENV; git add -f .ENV; git commit -qm env")
    mac.user("echo secret > .env")
    with pytest.raises(RefusedError):
        box.apply()
    assert (mac.source / ".env").read_text() == "secret\n"


def test_a_new_name_is_composed_if_git_would_compose_it(mac):
    mac.user("git config core.precomposeUnicode true")
    box = mac.create()
    (box.path / unicodedata.normalize("NFD", "é.txt")).write_text("new")
    assert [change.path for change in box.apply().changes] == [unicodedata.normalize("NFC", "é.txt")]


def test_a_sync_brings_an_edit_to_a_file_that_the_agent_renamed(mac):
    box = mac.create()
    mac.agent("git mv README.md Readme.md")
    mac.user("echo rewritten > README.md; git commit -qam edit")
    box.sync()
    assert "Readme.md" in names(box.path)
    assert (box.path / "Readme.md").read_text() == "rewritten\n"


def test_a_plain_directorys_rename_is_applied(world):
    world.ignore_case(world.scratch)
    world.make_plain_directory()
    box = world.create()
    (box.path / "README.md").rename(box.path / "Readme.md")
    box.apply()
    assert "Readme.md" in names(world.source)


def test_branches_are_found_in_any_case(mac):
    mac.user("git branch team/one; git pack-refs --all")
    with pytest.raises(RefusedError, match="ignores case"):
        mac.create(branch="Team/two")
    assert mac.create("from", from_="MAIN").path.exists()
    with mac.users_doing():
        box = mac.create(checkout="TEAM/One", target="Main")
        assert git(box.path, "symbolic-ref", "HEAD").strip() == "refs/heads/team/one"
        mac.agent("echo new > new.txt")
        assert box.land(branch="TEAM/two").branch == "team/two"


def test_a_path_in_another_case_has_the_same_checkpoints(mac):
    checkpoint = Keeper().workspace(mac.source).checkpoint()
    other = mac.source.with_name(mac.source.name.upper())
    mac.user("echo later > src/app.py")
    mac.user(f"sandkeeper -C {other}/SRC restore {checkpoint} -- App.py")
    assert Keeper().workspace(other).path == mac.source
    assert git(mac.source, "status", "--porcelain") == ""


def test_a_spare_forgets_its_last_users_spelling(mac):
    mac.user("git config sandkeeper.spares 1; sandkeeper create first")
    fresh = disk.files(mac.box)
    mac.agent("mv README.md between; mv between Readme.md; mv src between; mv between Src")
    mac.user("sandkeeper remove first; sandkeeper create second")
    assert disk.files(mac.box) == fresh


@pytest.mark.parametrize("nth", [2, 4, 5, 6])
def test_a_restore_that_stopped_among_renames_is_finished(mac, nth):
    before, files = Keeper().workspace(mac.source).checkpoint(), disk.files(mac.source)
    mac.user("mv README.md between; mv between Readme.md; mv src between; mv between Src")
    faults = Faults()
    faults.fail("*.perform", nth=nth)
    with pytest.raises(SandkeeperError, match="Only some"):
        Keeper(wrap=faults).workspace(mac.source).restore(before)
    Keeper().workspace(mac.source).restore(before)
    assert disk.files(mac.source) == files
    Keeper().workspace(mac.source).undo()
    assert names(mac.source) == {"Readme.md", "Src/app.py", "Src/lib.py"}


@pytest.mark.parametrize("verb", ["apply", "land"])
def test_an_edit_reaches_a_file_whose_rename_git_could_not_follow(mac, verb):
    """Git follows no rename of an empty file."""
    mac.user("touch empty; git add empty; git commit -qm empty")
    box = mac.create()
    mac.agent("echo full > empty")
    mac.user("git mv empty EMPTY; git commit -qm rename")
    with mac.users_doing():
        getattr(box, verb)()
    assert disk.files(mac.source).keys() & {"empty", "EMPTY"} == {"EMPTY"}
    assert (mac.source / "EMPTY").read_text() == "full\n"
