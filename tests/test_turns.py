"""`undo`, `show` and `log`: which step is meant, and what it did, where the log is not a tidy row of turns."""

import asyncio
from contextlib import contextmanager

import pytest

from sandkeeper import AsyncKeeper, NotFoundError, RefusedError

from support import disk
from support.catalogues.hosts import Conversation
from tables import cases


@contextmanager
def turn(workspace, prompt="", **options):
    workspace.begin_turn(prompt, **options)
    yield
    workspace.end_turn(**options)


def paths(result):
    return [change.path for change in result.changes]


def test_an_undo_that_was_taken_back_leaves_its_turn_to_be_undone_again(repo, here):
    for name in "ab":
        with turn(here):
            repo.user(f"touch {name}")
    redo = here.undo(here.undo().undo)
    assert [each.undone for each in here.turns()] == [False, True, False, False]
    assert paths(here.undo()) == ["b"]
    here.undo(redo.undo)
    assert paths(here.undo()) == ["a"]


def test_paths_choose_the_last_turn_that_changed_them_and_the_rest_of_it_stands(repo, here):
    for line in ("echo 1 > a", "echo 2 > a; touch b", "touch c"):
        with turn(here):
            repo.user(line)
    here.undo(paths=["a"])
    assert repo.in_source("cat a") == "1"
    assert [paths(here.undo()) for _ in range(3)] == [["c"], ["b"], ["a"]]


def test_an_apply_within_a_turn_is_a_step_of_its_own(repo, here):
    box = repo.create()
    repo.agent("touch applied")
    with turn(here):
        repo.user("touch early")
        box.apply()
        repo.user("touch late")
    assert paths(here.show("after turn")) == ["early", "late"]
    assert [paths(here.undo()) for _ in range(2)] == [["early", "late"], ["applied"]]
    assert paths(box.apply()) == ["applied"]


def test_what_a_turn_does_after_it_has_undone_an_earlier_one_is_its_own(repo, here):
    with turn(here):
        repo.user("touch wrong")
    with turn(here, "undo that, and do it right"):
        here.undo()
        repo.user("touch right")
    assert paths(here.undo()) == ["right"]
    with pytest.raises(NotFoundError):
        here.undo()


def test_an_interrupted_turn_ends_at_its_undo_so_the_users_next_edits_are_not_its_own(repo, here):
    with turn(here):
        repo.user("touch a")
    here.begin_turn()
    repo.user("touch b")
    here.undo()
    repo.user("touch mine")
    assert paths(here.undo(dry_run=True)) == ["a"]
    assert here.interrupt_turn() and not here.interrupt_turn()
    assert paths(here.undo()) == ["a"]


def test_a_turn_that_another_hook_told_to_go_on_is_one_turn(repo):
    talk = Conversation(repo, "Gemini CLI")
    talk.ask("go")
    repo.user("touch a")
    talk.stop()
    repo.user("touch b")
    talk.stop(stop_hook_active=True)
    assert repo.user("sandkeeper undo --json").column("changes", "path") == ["a", "b"]


def test_hooks_that_are_installed_twice_still_give_one_turn_to_undo(repo, here):
    here.begin_turn(), here.begin_turn()
    repo.user("touch a")
    here.end_turn(), here.end_turn()
    assert paths(here.undo()) == ["a"]


def test_a_turn_that_never_ended_overlaps_others_for_an_hour(repo, here):
    here.begin_turn(conversation="idle")
    with turn(here, conversation="busy"):
        repo.user("touch a")
    repo.tries("sandkeeper undo").expect(3, "has not ended")
    repo.user(repo.result.err.rpartition(": ")[2])
    assert not (repo.source / "a").exists()
    repo.clock.advance("61 min")
    with turn(here, conversation="busy"):
        repo.user("touch b")
    assert paths(here.undo()) == ["b"]


def test_an_overlap_in_which_no_file_changed_is_no_obstacle(repo, here):
    with turn(here, conversation="writer"):
        repo.user("touch a")
        with turn(here, conversation="reader"):
            pass
    assert paths(here.undo()) == ["a"]


def test_turns_that_the_first_release_labelled_can_be_undone(repo):
    repo.user("sandkeeper checkpoint -m 'before turn'; touch a; sandkeeper checkpoint -m 'after turn'; touch b")
    assert repo.user("sandkeeper undo").out == "deleted  a\n"


def test_the_users_own_checkpoint_is_not_taken_for_a_turn_where_a_host_sends_them(repo, here):
    with turn(here):
        repo.user("touch a")
    repo.user("touch mine; sandkeeper checkpoint -m mine")
    assert paths(here.undo()) == ["a"]
    assert paths(here.undo("mine")) == ["mine"]


@cases(
    "before, during",
    {
        "a file became a directory": ("true", "rm README.md; mkdir README.md; touch README.md/x"),
        "modes and links": ("true", "chmod +x README.md; ln -s src link"),
        "a rename": ("true", "git mv src/app.py app.py"),
        "an untracked file was ignored and edited": ("echo 1 > data", "echo data >> .gitignore"),
        "a binary file": ("printf 'a\\0' > bin", "printf 'b\\0' > bin"),
        "the agent committed": ("true", "echo new > README.md; git commit -qam new"),
    },
)
def test_undoing_a_turn_gives_back_the_files(repo, here, before, during):
    repo.user(before)
    files = disk.files(repo.source)
    with turn(here):
        repo.user(during)
    here.undo()
    assert disk.files(repo.source) == files


def test_an_ignored_file_that_an_apply_made_is_taken_back_too(repo, here):
    box = repo.create()
    repo.agent("echo kept > kept.log; git add -f kept.log; git commit -qm log")
    assert paths(box.apply()) == paths(here.undo()) == ["kept.log"]
    assert not (repo.source / "kept.log").exists()


def test_a_prompt_is_kept_short_and_cannot_move_the_cursor(repo):
    Conversation(repo).ask("fix\n\n\x1b[2J[bold]é \ud800" + "x" * 100_000)
    assert "fix \\x1b[2J[bold]é" in repo.user("sandkeeper log").out
    assert len(repo.user("sandkeeper log --json").json["checkpoints"][0]["prompt"]) == 200


def test_a_prompt_that_is_left_out_is_nowhere_in_the_repository(repo):
    repo.user("git config sandkeeper.recordPrompts no")
    Conversation(repo).ask("swordfish")
    objects = repo.in_source("git cat-file --batch-all-objects --batch | tr -cd '[:print:]'")
    assert "conversation-" in objects and "swordfish" not in objects


def test_a_turn_in_a_sandbox_of_the_project_is_saved_there(repo):
    talk = Conversation(repo)
    talk.cwd = repo.create().path
    talk.ask("go")
    repo.agent("touch a")
    talk.stop()
    assert repo.agent("sandkeeper undo").out == "deleted  a\n"


@cases(
    "line, words",
    {
        "all is ignored": ("rm -rf .git; echo '*' > .gitignore", "No file in"),
        "a large file": ("git config sandkeeper.maxFileSize 1k; seq 1000 > big", "'big' cannot be undone"),
        "many": ("for n in a b c d e; do mkfifo $n; done", "'c' and 2 more cannot be undone"),
    },
)
def test_the_host_is_told_what_cannot_be_saved(repo, line, words):
    repo.user(line)
    talk = Conversation(repo, "Codex")
    assert words in talk.ask("go").out
    assert bool(talk.ask("again").out) == (words == "No file in")


def test_bad_requests_change_nothing(repo, here):
    repo.tries("sandkeeper undo").expect(1, "is left to undo")
    first = here.checkpoint()
    with turn(here):
        repo.user("touch a")
    repo.tries("sandkeeper undo 'after turn' -- b").expect(1, "did not change 'b'")
    repo.tries("sandkeeper undo -- ../a").expect(2)
    repo.tries("sandkeeper undo z").expect(1, "no checkpoint")
    with pytest.raises(RefusedError):
        here.undo(first)
    assert "README.md" in paths(here.show(first)) and (repo.source / "a").exists()


def test_a_plain_directory_and_asyncio(world):
    world.make_plain_directory()

    async def main():
        workspace = await AsyncKeeper().workspace(world.source)
        assert await workspace.turns() == []
        await workspace.begin_turn("add a", host="mine")
        (world.source / "a").touch()
        await workspace.end_turn()
        [only] = await workspace.turns()
        assert "+++" not in str(await workspace.show(only, stat=True))
        assert (await workspace.undo(only)).turn.prompt == "add a"

    asyncio.run(main())
    assert not (world.source / "a").exists()


def test_a_file_that_an_operation_added_is_taken_back_though_it_was_ignored_before(repo, here):
    repo.user("mkdir build; touch build/other")
    repo.create().run(["sh", "-c", "sed -i /build/d .gitignore; mkdir build; touch build/new"], check=True)
    repo.user("sandkeeper apply box")
    assert "build/new" in paths(here.undo())
    assert [path.name for path in (repo.source / "build").iterdir()] == ["other"]


def test_a_turn_is_reported_as_undone_only_when_all_of_it_has_been(repo, here):
    with turn(here):
        repo.user("touch a b")
    assert not here.undo(dry_run=True).turn.undone
    assert not here.undo(paths=["a"]).turn.undone
    assert here.undo().turn.undone
