"""`restore` and `revert`: chosen paths, links, ignore rules, obstacles, and a second try after a kill."""

import pytest

from sandkeeper import UsageError

from support import disk
from tables import cases


def test_the_json_has_the_changes_and_a_revert_has_no_conflicts(repo):
    repo.user("sandkeeper checkpoint -m first; echo new > new; echo later > README.md; sandkeeper checkpoint -m turn")
    changes = [{"path": "README.md", "status": "modified"}, {"path": "new", "status": "deleted"}]
    assert repo.user("sandkeeper restore first --json").json["changes"] == changes
    repo.user("sandkeeper restore $UNDO")
    assert repo.user("sandkeeper revert turn --json").json["conflicts"] == []
    repo.user("echo other > README.md")
    assert repo.tries("sandkeeper revert turn --json").expect(4).json["conflicts"] == ["README.md"]


def test_chosen_paths_are_literal_and_relative_to_where_the_user_is(repo):
    repo.user("touch 'src/*'; sandkeeper checkpoint -m first; rm README.md src/*")
    repo.user("sandkeeper -C src restore first -- '*' ../README.md")
    assert repo.in_source("ls README.md src") == "README.md\n\nsrc:\n*"


@cases(
    "path, code, words",
    {
        "is misspelt": ("scr", 1, "is neither"),
        "is outside": ("../home", 2, "not a path in the"),
        "is empty": ("''", 2, "not a path in the"),
    },
)
def test_a_bad_path_takes_no_undo(repo, path, code, words):
    repo.user("sandkeeper checkpoint -m first")
    repo.tries(f"sandkeeper restore first -- {path}").expect(code, words)
    assert len(repo.refs()) == 1


def test_a_chosen_path_may_lead_to_the_workspace_through_a_link(repo):
    repo.user("sandkeeper checkpoint -m first; rm README.md src/lib.py; ln -s repo ../link")
    repo.user("sandkeeper restore first -- $SCRATCH/link/README.md")
    assert repo.in_source("git status --short") == " D src/lib.py"


def test_an_empty_list_of_paths_does_not_mean_all_of_them(repo):
    workspace = repo.keeper().workspace(repo.source)
    with pytest.raises(UsageError, match="No path was given"):
        workspace.restore(workspace.checkpoint(), [])


def test_other_files_are_not_rewritten_and_a_replaced_file_keeps_its_permissions(repo):
    repo.user("chmod 600 README.md; sandkeeper checkpoint -m first; echo x > README.md; chmod 700 README.md")
    stamps = repo.in_source("stat -c '%i %z' src/*")
    repo.user("sandkeeper restore first")
    assert repo.in_source("stat -c '%i %z' src/*") == stamps
    assert repo.in_source("stat -c %a README.md") == "600"


def test_nothing_is_written_through_a_link_symbolic_or_hard(repo):
    repo.user("sandkeeper checkpoint -m first; mkdir ../outside; echo precious > ../outside/lib.py")
    repo.user("rm -r src README.md; ln -s ../outside src; ln ../outside/lib.py README.md")
    repo.user("sandkeeper restore first")
    assert repo.in_source("cat src/lib.py ../outside/lib.py") == "lib\nprecious"


@cases(
    "before, after, path",
    {
        "a new file that would have been ignored then": ("true", "rm .gitignore", "build/x"),
        "a file that info/exclude ignored then": (
            "echo x > x; echo x > .git/info/exclude",
            ": > .git/info/exclude",
            "x",
        ),
        "a file that was too large then": ("seq 1000 > big", "true", "big"),
        "a file in what was a nested repository": ("git init -q sub", "rm -r sub/.git", "sub/x"),
    },
)
def test_what_the_checkpoint_never_looked_at_is_not_deleted(repo, before, after, path):
    repo.user(f"git config sandkeeper.maxFileSize 1k; {before}")
    repo.user("sandkeeper checkpoint -m first")
    repo.user(after)
    disk.write(repo.source / path, b"work")
    files = disk.files(repo.source)
    repo.user("sandkeeper restore first --json")
    assert (repo.source / path).read_text() == "work"
    repo.user("sandkeeper restore $UNDO")
    assert disk.files(repo.source) == files


@cases("doing", {"changed": "echo new > data/x", "deleted": "rm data/x; echo other > data/y"})
def test_the_checkpoint_has_a_file_that_is_ignored_now(repo, doing):
    repo.user("mkdir data; echo old > data/x; sandkeeper checkpoint -m first")
    repo.user(f"echo data/ >> .git/info/exclude; {doing}")
    files = disk.files(repo.source)
    repo.user("sandkeeper restore first")
    assert repo.in_source("cat data/x") == "old"
    repo.user("sandkeeper restore $UNDO")
    assert disk.files(repo.source) == files


@cases(
    "setup, path",
    {
        "a file over the size limit": ("seq 1000 > thing", "thing"),
        "an unreadable file": ("chmod 0 thing", "thing"),
        "a directory with an ignored file": ("rm thing; mkdir -p thing/deep; echo x > thing/deep/x.log", "thing"),
        "a nested repository": ("rm thing; git init -q thing", "thing"),
        "a FIFO where a directory should be": ("rm -r a.log.d; mkfifo a.log.d", "a.log.d/x"),
        "a read-only directory": ("echo x > src/lib.py; chmod 555 src", "src/lib.py"),
    },
)
def test_what_cannot_be_saved_is_not_overwritten(repo, setup, path):
    repo.drop_privileges()
    repo.user("git config sandkeeper.maxFileSize 1k; echo small > thing; mkdir a.log.d; echo x > a.log.d/x")
    repo.user("sandkeeper checkpoint -m first")
    repo.user(f"echo edit > README.md; {setup}")
    repo.tries("sandkeeper restore first").expect(3, f"Changing '{path}'")
    assert repo.in_source("cat README.md") == "edit"
    assert len(repo.refs()) == 1


def test_an_edit_of_the_same_size_just_before_a_file_is_replaced(repo):
    repo.user("sandkeeper checkpoint -m first; echo work > README.md")
    repo.faults.before("stage.perform", lambda _: (repo.source / "README.md").write_text("WORK\n"))
    repo.tries("sandkeeper restore first").expect(3, "Run the command again")
    assert repo.in_source("cat README.md") == "WORK"


def test_a_killed_restore_has_brought_an_ignored_file_into_view(repo):
    first = disk.files(repo.source)
    repo.user("sandkeeper checkpoint -m first; echo data/ >> .gitignore; echo 1 > README.md; echo 2 > src/lib.py")
    edited = disk.files(repo.source)
    repo.user("mkdir data; echo work > data/x")
    repo.faults.die("stage.perform", nth=2)
    repo.tries("sandkeeper restore first")
    repo.user("sandkeeper purge")
    repo.assert_nothing_is_left()
    assert repo.in_source("cat README.md") == "1"
    repo.user("sandkeeper restore first --dry-run; sandkeeper restore first; rm data/x")
    assert disk.files(repo.source) == first
    assert len(repo.refs()) == 2
    repo.user("sandkeeper restore $UNDO")
    assert disk.files(repo.source) == edited


@pytest.mark.parametrize(
    "command",
    [
        "restore start",
        "restore start -- src/lib.py",
        "run --apply -- sh -c 'rm README.md; mkdir README.md; touch README.md/a'",
    ],
)
def test_the_next_turn_starts_from_a_rewrites_result(repo, command):
    repo.user(
        "sandkeeper checkpoint -m start; echo 1 >> src/app.py; echo 1 > one; rm src/lib.py; sandkeeper checkpoint"
    )
    repo.user(f"sandkeeper {command}")
    files = disk.files(repo.source)
    assert repo.user("sandkeeper diff").out == ""
    repo.user("echo 2 > two; sandkeeper checkpoint -m two; sandkeeper revert two")
    assert disk.files(repo.source) == files


def test_a_restore_warns_only_of_what_is_so(repo, caplog):
    here = repo.keeper().workspace(repo.source)
    repo.user("mkfifo pipe")
    checkpoint = here.checkpoint()
    repo.user("echo new > README.md")
    here.restore(checkpoint, ["README.md"])
    assert caplog.messages == []
    repo.user("git commit -q --allow-empty -m later")
    here.restore(checkpoint)
    assert [message[:23] for message in caplog.messages] == ["'pipe' was not restored", "HEAD has moved since th"]


def test_a_misspelt_path_is_noticed_beside_a_good_one(repo):
    repo.user("sandkeeper checkpoint -m saved; echo new > README.md")
    repo.tries("sandkeeper restore saved -- README.md misspelt").expect(1, "'misspelt' is neither")
    assert (repo.source / "README.md").read_text() == "new\n"
