"""A message gives a hash as twelve digits, and only the start of a long name or list."""

import re

import pytest

from sandkeeper import RefusedError, SandkeeperError

from tables import cases


def rescue_of(repo, box):
    return repo.keeper().rescue(box.remove().rescue, repo.source)


def test_a_sandbox_with_no_name_is_called_by_the_start_of_its_id(repo):
    box = repo.create(name=None)
    assert box.name == box._record.id[:8]


def test_a_failed_setup_shows_the_end_of_its_output(repo):
    repo.user("git config sandkeeper.setup 'printf %03000d 7; exit 3'")
    with pytest.raises(SandkeeperError) as failure:
        repo.create()
    assert str(failure.value.__cause__).endswith("status 3. " + "0" * 1999 + "7")


def test_a_write_that_fails_names_the_way_back(repo, here):
    checkpoint = here.checkpoint()
    repo.user("touch a")
    repo.faults.fail("stage.perform")
    with pytest.raises(SandkeeperError, match="Only some") as failure:
        here.restore(checkpoint)
    assert failure.value.hint.endswith(f"sandkeeper restore {here.log()[0].commit[:12]}")


def test_a_rescue_with_conflict_markers_says_where_to_resolve_them(repo):
    box = repo.create()
    repo.agent("echo theirs > a")
    repo.user("echo mine > a")
    box.sync()
    with pytest.raises(RefusedError, match="unresolved") as refusal:
        rescue_of(repo, box).apply()
    assert refusal.value.hint.endswith(f"--from {repo.rescues()[0][:12]}")


def test_a_merge_of_a_detached_source_names_its_commit(repo):
    box = repo.create()
    repo.agent("touch a; git add a; git commit -qm a")
    repo.user("git switch -q --detach; touch b; git add b; git commit -qm b")
    box.sync(merge=True)
    assert repo.in_box("git log -1 --format=%s") == f"Merge {repo.in_source('git rev-parse HEAD')[:12]}"


def test_a_land_names_the_published_commit_to_bring_in(repo):
    repo.user("git remote add origin ../origin; git switch -qc theirs; touch t; git add t; git commit -qm t")
    repo.user("git update-ref refs/remotes/origin/main HEAD; git switch -q main; git branch -qD theirs")
    box = repo.create()
    repo.agent("git merge -q origin/main; touch a")
    repo.user("touch b; git add b; git commit -qm b")
    with pytest.raises(RefusedError, match="published") as refusal:
        box.land()
    assert refusal.value.hint.endswith(f"--no-edit {repo.in_source('git rev-parse origin/main')[:12]}")


def test_the_revert_of_a_land_names_the_commits_that_are_not_empty(repo, here):
    box = repo.create()
    repo.agent("git commit -q --allow-empty -m empty; touch a; git add a; git commit -qm a")
    _, filled = box.land().commits
    repo.user("touch b; git add b; git commit -qm b")
    with pytest.raises(RefusedError, match="moved on") as refusal:
        here.undo()
    assert refusal.value.hint.endswith(f"revert --no-edit {filled[:12]}")


@cases(
    "line, said",
    {
        "nested repositories": ("for name in a b c d; do git init -q $name; done", "'a', 'b', 'c' and 1 more in"),
        "skipped files": (
            "git config sandkeeper.maxFileSize 1k; seq 1000 > a; mkfifo b c d",
            "'a', 'b', 'c' and 1 more cannot be undone: larger than",
        ),
    },
)
def test_a_conversation_is_warned_once_of_gaps_and_three_are_named(repo, here, caplog, line, said):
    repo.user(line)
    for conversation in ("b", "b", "a", "c"):
        here.begin_turn(conversation=conversation)
        here.end_turn(conversation=conversation)
    assert [said in message for message in caplog.messages] == [True] * 3


def test_three_of_the_files_that_are_no_longer_ignored_are_exposed_by_name(repo, here, caplog):
    repo.user("echo '*.key' | tee .worktreeinclude >> .gitignore; touch a.key b.key c.key d.key")
    here.begin_turn()
    repo.user(": > .gitignore")
    here.end_turn()
    assert "no longer ignores 'a.key', 'b.key', 'c.key' and 1 more," in caplog.text


def test_a_turn_names_twenty_unsaved_changes_and_the_shallowest_first(repo, here):
    repo.user("mkdir build; touch build/a")
    here.begin_turn()
    repo.user("echo changed > build/a; for n in $(seq 10 31); do touch z$n.log; done")
    here.end_turn()
    assert here.turns()[0].unsaved == tuple(f"z{n}.log" for n in range(10, 30))


@pytest.mark.parametrize("count, are_named", [(50, True), (51, False), (60, False)])
@pytest.mark.parametrize("then", ["true", "git commit -qm bad; git update-ref refs/remotes/o/main HEAD"])
def test_the_git_command_after_an_undo_names_up_to_fifty_paths(repo, here, caplog, count, are_named, then):
    here.begin_turn()
    repo.user(f"touch $(seq {count}); git add -A; {then}")
    here.end_turn()
    here.undo()
    pathspecs = re.search(r"still .* -- (.*)", caplog.text)[1].split()
    assert pathspecs == (sorted(map(str, range(1, count + 1))) if are_named else ["."])


def test_the_git_command_takes_each_path_literally(repo, here, caplog):
    here.begin_turn()
    repo.user("touch ./:a a: 'b*' -- -c; git add -A")
    here.end_turn()
    here.undo()
    assert caplog.messages[-1].endswith("-- -c ':(literal):a' a: ':(literal)b*'")


def test_a_checkpoint_that_is_landed_is_named_by_its_hash(repo, here):
    repo.user("touch a")
    commit = here.checkpoint().commit
    repo.user("rm a")
    assert repo.keeper().rescue(commit, repo.source).land().subjects == (f"Work from the sandbox {commit[:12]}",)
