"""What `undo` and `restore` do about files that no checkpoint holds."""

import re

import pytest

from sandkeeper import ConflictError, Keeper, RefusedError
from sandkeeper.testing import Died, Faults

from support import disk
from tables import cases

LISTED = "echo 'secrets/' >> .gitignore; printf '.env*\\nsecrets/\\n' > .worktreeinclude; echo '.env*' >> .gitignore"


@pytest.fixture
def here(repo):
    repo.user("echo KEY=mine > .env; mkdir build; echo built > build/a")
    return Keeper().workspace(repo.source)


def paths(things):
    return sorted(each.path for each in things)


def copies(repo):
    return sorted(path.read_text() for path in repo.state.glob("private/*"))


@cases(
    "before, during, named",
    {
        "overwritten at the same size": ("true", "echo KEY=evil > .env", ".env"),
        "deleted": ("true", "rm .env", ".env"),
        "made": ("true", "touch debug.log", "debug.log"),
        "made executable": ("true", "chmod +x .env", ".env"),
        "in a small folder": ("true", "echo x > build/a", "build/a"),
        "in a large folder": ("cd build; touch $(seq 60)", "echo x > build/7", "build"),
        "too large": ("git config sandkeeper.maxFileSize 1k; seq 1000 > big", "seq 2000 > big", "big"),
        "in a nested repository": ("git init -q inner; echo 1 > inner/f", "echo 2 > inner/f", "inner/f"),
        "through a link that leads outside": ("mv .env ../env; ln -s ../env .env", "echo evil > .env", ".env"),
    },
)
def test_a_change_that_was_not_saved_is_named(repo, here, turn, before, during, named):
    repo.user(before)
    turn("touch good"), turn(during), turn("true")
    for arguments in ((), (here.turns()[1],), (None, [named])):
        with pytest.raises(RefusedError, match=f"not saved: '{named}'"):
            here.undo(*arguments)
    assert here.turns()[1].unsaved == (named,) and (repo.source / "good").exists()
    assert named in paths(here.show(here.turns()[1]).skipped)


@cases(
    "before, during",
    {
        "a file is read": ("true", "cat .env"),
        "a cache": ("true", "mkdir build/.pytest_cache; touch build/.pytest_cache/x"),
        "the host's own settings": ("echo .claude >> .gitignore", "mkdir .claude; touch .claude/settings.local.json"),
        "another agent's worktree": ("git worktree add -q --detach build/other", "touch build/other/x"),
    },
)
def test_what_is_not_the_agents_work_stops_no_undo(repo, here, turn, before, during):
    repo.user(before)
    turn("touch good"), turn(during)
    repo.user("echo KEY=later > .env")
    result = here.undo()
    assert paths(result.changes) == ["good"] and not result.skipped and result.turn.undone


def test_an_unfinished_turn_and_one_between_the_users_checkpoints_stop_it_too(repo, here):
    here.checkpoint(), repo.user("touch good"), here.checkpoint(), repo.user("rm build/a"), here.checkpoint()
    with pytest.raises(RefusedError, match="build/a"):
        here.undo()
    here.begin_turn(), repo.user("rm .env")
    with pytest.raises(RefusedError, match=r"\.env"):
        here.undo()


def test_once_the_user_has_gone_past_it_undo_goes_on(here, turn):
    turn("touch a"), turn("touch b"), turn("rm .env")
    here.undo(here.turns()[1])
    assert paths(here.undo().changes) == ["a"]


def test_undoing_some_paths_does_not_go_past_the_others(here, turn):
    turn("touch good"), turn("touch a; rm .env")
    here.undo(paths=["a"])
    with pytest.raises(RefusedError, match=r"\.env"):
        here.undo()


def test_a_new_file_in_a_folder_that_is_no_longer_ignored_is_named(here, turn):
    turn("rm .gitignore; touch build/new")
    assert paths(here.undo().skipped) == ["build/new"]


@cases("during", {"deleted": "rm data/a", "replaced by an older file": "mv ../old data/a"})
def test_a_change_to_a_file_that_was_ignored_between_the_users_checkpoints_is_named(repo, here, during):
    repo.user("mkdir data; echo a > data/a; echo b > data/b; touch -t 200001010000 ../old")
    here.checkpoint(), repo.user(f"echo data >> .gitignore; {during}"), here.checkpoint()
    assert paths(here.undo().skipped) == ["data/a"]


def test_background_work_does_not_keep_a_newly_ignored_file_in_git(repo, here):
    repo.user("echo leaked > key")
    here.begin_turn(), repo.user("echo key >> .gitignore"), here.end_turn(running=["server"])
    repo.user("echo fresh > key")
    here.begin_turn(), here.end_turn(running=["server"])
    repo.user("! git cat-file -e $(git hash-object key)")


def test_a_turn_that_is_partly_undone_is_never_reported_as_undone(repo, here, turn):
    turn("touch a; rm .env")
    answer = repo.user("sandkeeper undo --json").json
    assert not answer["turn"]["undone"] and [each["path"] for each in answer["skipped"]] == [".env"]
    assert re.search(r"turn .*\(not saved: '.env'\)\n", repo.user("sandkeeper log").out)
    again = repo.user("sandkeeper undo 'after turn'").err
    assert "skipped .env" in again and "Undid" not in again and "already" not in again


def test_a_turn_that_changed_nothing_is_not_said_to_be_undone(repo, turn):
    turn("true")
    assert repo.user("sandkeeper undo 'after turn'").err == "Nothing to change. It changed no file that was saved.\n"


@cases(
    "during",
    {
        "edited": "echo data >> .gitignore; echo bad > data/a",
        "deleted from a folder that stays": "echo data >> .gitignore; rm data/a",
        "only ignored": "echo data >> .gitignore",
    },
)
def test_what_a_turn_newly_ignored_comes_back(repo, here, turn, during):
    repo.user("mkdir data; echo a > data/a; echo b > data/b")
    files = disk.files(repo.source)
    turn(during), turn("true")
    assert not here.undo().skipped and disk.files(repo.source) == files


@pytest.mark.parametrize("verb", ["undo", "restore"])
@cases(
    "during, stays",
    {
        "moved": ("mv .env kept", "kept"),
        "moved and edited": ("mv .env kept; echo more >> kept", "kept"),
        "moved and replaced": ("mv .env kept; echo other > .env", "kept"),
        "moved into a host's folder": ("mkdir .cursor; mv .env .cursor/kept", ".cursor/kept"),
        "copied and deleted": ("cat .env > kept; rm .env", "kept"),
        "moved over a tracked file": ("mv .env README.md", "README.md"),
        "a small folder": ("mv build out", "out/a"),
        "a large folder": ("mv data out", "out/7"),
        "out of a large folder": ("mv data/7 kept", "kept"),
    },
)
def test_a_moved_file_stays(repo, here, turn, verb, during, stays):
    repo.user("echo /data >> .gitignore; mkdir data; for n in $(seq 60); do echo $n > data/$n; done")
    turn(f"{during}; echo 'a new file of the turn' > new")
    text = (repo.source / stays).read_text()
    result = here.undo() if verb == "undo" else here.restore("before turn")
    assert (repo.source / stays).read_text() == text and stays in paths(result.skipped)
    assert paths(result.changes) == ["new"]


@cases(
    "before, during, stays",
    {
        "beyond a folder's sample": (
            "mkdir target; cd target; touch -t 200001010000 $(seq 200); echo mine > z",
            "mv target out",
            "out/z",
        ),
        "an editor's": ("mkdir -p web/.idea; echo mine > web/.idea/x", "mv web ui", "ui/.idea/x"),
    },
)
def test_a_moved_file_that_had_no_stamp_stays(repo, here, turn, before, during, stays):
    repo.user(f"printf '/target\\n/web/.idea\\n' >> .gitignore; {before}")
    turn(f"{during}; echo 'a new file of the turn' > new")
    assert paths(here.undo().changes) == ["new"] and (repo.source / stays).exists()


def test_a_restore_spares_a_file_that_was_moved_since_the_last_checkpoint(repo, here):
    here.checkpoint("first"), repo.user("echo mine > build/b"), here.checkpoint(), repo.user("mv build/b kept")
    assert paths(here.restore("first").skipped) == ["kept"]


def test_another_workspaces_large_folder_spares_nothing(repo, here):
    box = repo.create()
    repo.agent("echo theirs > README.md; mkdir -p build; cd build; touch $(seq 60)")
    result = here.restore(box.checkpoint())
    assert paths(result.changes) == ["README.md"] and not result.skipped


def test_a_new_file_is_not_taken_for_the_deleted_one_whose_inode_it_got(repo, here, turn):
    turn("rm .env; echo something else > new")
    assert paths(here.undo().changes) == ["new"]


@cases(
    "during",
    {
        "edited": "echo bad >> .env",
        "made": "echo new > .env.local",
        "moved": "mv .env .env.old",
        "moved into view": "mv .env env.txt",
        "its folder deleted": "rm -r secrets",
        "made executable": "chmod +x .env",
        "no longer listed": "rm .worktreeinclude; echo bad > .env",
        "no longer ignored": "rm .gitignore; echo bad > .env",
    },
)
def test_listed_files_come_back_and_go_again(repo, here, turn, during):
    repo.user(f"{LISTED}; mkdir secrets; echo k > secrets/key")
    before = disk.files(repo.source)
    turn(during)
    after = disk.files(repo.source)
    preview = here.undo(dry_run=True)
    assert disk.files(repo.source) == after
    result = here.undo()
    assert disk.files(repo.source) == before and not result.skipped and result.changes == preview.changes
    here.undo(result.undo)
    assert disk.files(repo.source) == after


def test_each_turn_gives_back_its_own_version_and_an_unchanged_file_is_free(repo, here, turn):
    repo.user(LISTED)
    turn("true"), turn("touch .env"), turn("echo 1 > .env"), turn("echo 2 > .env")
    assert copies(repo) == ["1\n", "2\n", "KEY=mine\n"]
    assert {path.stat().st_mode & 0o77 for path in (repo.state / "private", *repo.state.glob("private/*"))} == {0}
    assert not Keeper().purge().purged
    assert [here.undo() and repo.in_source("cat .env") for _ in "ab"] == ["1", "KEY=mine"]
    assert len(copies(repo)) == 3


def test_the_users_own_edit_between_turns_is_what_comes_back(repo, here, turn):
    repo.user(LISTED)
    turn("true")
    repo.user("echo KEY=newer > .env")
    here.begin_turn(), repo.user("echo bad > .env"), here.checkpoint("by hand"), repo.user("echo worse > .env")
    assert paths(here.turns()[1].changes) == [".env"]
    here.undo()
    assert repo.in_source("cat .env") == "KEY=newer"


def test_the_users_edit_while_the_agent_was_elsewhere_is_a_conflict(repo, here):
    repo.user(LISTED)
    here.begin_turn(id="1"), repo.user("echo bad > .env"), here.leave_turn()
    repo.user("echo KEY=newer > .env")
    here.begin_turn(id="1"), repo.user("echo more >> .env"), here.end_turn(id="1")
    with pytest.raises(ConflictError):
        here.undo()


def test_the_hint_for_a_conflict_works(repo, here, turn):
    repo.user(LISTED)
    turn("echo bad > .env; touch a")
    repo.user("echo mended > .env")
    with pytest.raises(ConflictError):
        here.undo()
    repo.user("mv .env ../mended")
    assert paths(here.undo().changes) == [".env", "a"] and repo.in_source("cat .env") == "KEY=mine"


@cases(
    "before, during",
    {
        "it was too large": ("git config sandkeeper.maxFileSize 1k; seq 1000 > .env", "echo bad > .env"),
        "it has become too large": ("git config sandkeeper.maxFileSize 1k", "seq 1000 > .env"),
        "it has become a link": ("true", "ln -sf README.md .env"),
        "the turn listed it": ("rm .worktreeinclude", "echo bad > .env; echo .env > .worktreeinclude"),
        "its copies are gone": ("true", "echo bad > .env; rm -r $SANDKEEPER_HOME/private"),
    },
)
def test_a_listed_file_without_a_copy_is_named_and_stays(repo, here, turn, before, during):
    repo.user(f"{LISTED}; {before}")
    turn(f"{during}; touch a")
    text = (repo.source / ".env").read_text()
    assert paths(here.undo().skipped) == [".env"] and (repo.source / ".env").read_text() == text


def test_only_so_many_files_are_copied_and_the_shallowest_come_first(repo, here, turn):
    repo.user(f"{LISTED}; mkdir secrets; cd secrets; touch $(seq 150)")
    turn("true")
    assert len(copies(repo)) == 100 and "KEY=mine\n" in copies(repo)


def test_a_listed_file_is_never_written_through_a_link(repo, here, turn):
    repo.user(f"{LISTED}; mkdir secrets ../outside; echo k > secrets/key")
    turn("rm -r secrets")
    repo.user("ln -s ../outside secrets")
    with pytest.raises(ConflictError):
        here.undo()
    assert not list((repo.source.parent / "outside").iterdir())


def test_a_listed_file_does_not_get_into_git_unannounced(repo, turn, caplog):
    repo.user(LISTED)
    turn("echo bad > .env")
    assert not caplog.messages
    turn("rm .gitignore"), turn("true")
    assert caplog.messages == ["Git no longer ignores '.env', so checkpoints now save that in git."]


def test_show_names_a_listed_file_and_does_not_print_it(repo, turn):
    repo.user(LISTED)
    turn("echo swordfish > .env")
    shown = repo.user("sandkeeper show 'after turn'")
    assert ".env" in shown.err and "swordfish" not in shown.out + shown.err


def test_forgetting_a_turn_deletes_its_copies_or_names_what_holds_them(repo, here, turn):
    repo.user(LISTED)
    turn("echo 1 > .env"), turn("echo 2 > .env")
    later, first = here.turns()
    result = here.forget(first)
    assert copies(repo) == ["1\n", "2\n"] and paths(result.gone) == [".env"]
    assert [set(each.checkpoints) for each in result.held if each.path == ".env"] == [set(later.checkpoints)]
    assert "private   .env" in repo.user(f"sandkeeper forget {later}").out and not copies(repo)


def test_the_copy_of_a_checkpoint_that_was_killed_is_purged(repo):
    repo.user(f"{LISTED}; echo KEY=mine > .env")
    (faults := Faults()).die("history.add")
    with pytest.raises(Died):
        Keeper(wrap=faults).workspace(repo.source).begin_turn()
    assert copies(repo)
    Keeper().purge()
    assert not copies(repo)


def test_a_file_that_only_came_into_view_has_not_changed(here, turn):
    turn(": > .gitignore")
    assert here.turns()[0].unsaved == ()
    assert paths(here.undo().changes) == [".gitignore"]


def test_a_look_at_a_turn_that_is_under_way_sees_all_and_copies_nothing(repo, here):
    repo.user(f"{LISTED}; echo 1 > data")
    here.begin_turn()
    repo.user("echo KEY=new > .env; echo data >> .gitignore; echo 2 > data")
    assert paths(here.turns()[0].changes) == [".env", ".gitignore", "data"]
    assert paths(here.undo(dry_run=True).changes) == [".env", ".gitignore", "data"]
    assert copies(repo) == ["KEY=mine\n"]


def test_no_copy_is_made_until_a_host_tells_of_a_turn(repo, here):
    repo.user(LISTED)
    here.restore(here.checkpoint())
    assert copies(repo) == []
    here.begin_turn()
    assert copies(repo) == ["KEY=mine\n"]


@cases("size, is_saved", {"at the limit": (1024, True), "over it": (1025, False)})
def test_a_file_that_a_turn_ignores_is_saved_once_more_unless_it_is_too_large(repo, here, turn, size, is_saved):
    repo.user("git config sandkeeper.maxFileSize 1k; echo 1 > data")
    turn(f"echo data >> .gitignore; truncate -s {size} data")
    assert here.turns()[0].unsaved == (() if is_saved else ("data",))


def test_a_file_that_was_only_ignored_between_the_users_checkpoints_has_not_changed(repo, here):
    repo.user("echo 1 > data")
    here.checkpoint()
    repo.user("echo data >> .gitignore")
    here.checkpoint()
    assert here.turns()[0].unsaved == ()
