"""The git command that `undo` gives for what a turn left staged or committed."""

import re

from tables import cases


@cases(
    "during, after, words",
    {
        "staged": ("echo bad > README.md; touch '*' ':a b'; git add -A", "true", "still staged"),
        "a staged deletion": ("git rm -q README.md", "true", "still staged"),
        "committed": ("echo bad > README.md; git commit -qam bad", "true", "off the branch"),
        "pushed": ("echo bad > README.md; git commit -qam bad", "git update-ref refs/remotes/o/main HEAD", "reversal"),
        "committed by the user": ("touch new", "git add new; git commit -qm mine", "reversal"),
    },
)
def test_the_git_command_that_undo_gives_works(repo, turn, during, after, words):
    tree = repo.in_source("git write-tree")
    turn(during)
    repo.user(after)
    said = repo.user("cd src; sandkeeper undo").expect(0, words).err
    repo.user("cd src; " + re.search(r"still .*?: (git .*)", said)[1])
    assert repo.in_source("git write-tree") == tree


def paste_the_git_command(repo):
    repo.user(re.search(r"still .*?: (git .*)", repo.user("sandkeeper undo").err)[1])


def test_the_git_command_drops_no_commit_that_the_turn_only_checked_out(repo, turn):
    repo.user("git switch -qc mine; touch a; git add a; git commit -qm mine --date 2001-01-01T00:00; git switch -q -")
    tip = repo.in_source("git rev-parse mine")
    turn("git switch -q mine")
    paste_the_git_command(repo)
    assert repo.in_source("git rev-parse mine") == tip


def test_the_git_command_keeps_what_the_user_has_staged(repo, turn):
    turn("touch a; git add a; git commit -qm bad")
    repo.user("touch mine; git add mine")
    paste_the_git_command(repo)
    assert repo.in_source("git diff --cached --name-only --no-renames") == "a\nmine"


@cases("during", {"many files": "touch $(seq 60); git add -A", "the file itself": "echo bad > .env; git add -f .env"})
def test_the_git_command_stages_no_ignored_file(repo, turn, during):
    repo.user("echo KEY=mine > .env; echo .env > .worktreeinclude; git add -A; git commit -qm listed")
    tree = repo.in_source("git write-tree")
    turn(f"{during}; git commit -qm bad; git update-ref refs/remotes/o/main HEAD")
    paste_the_git_command(repo)
    assert repo.in_source("git write-tree") == tree


@cases("during", {"a merge": "git merge theirs", "a squash": "git merge --squash theirs"})
def test_the_git_command_clears_a_conflict_that_the_turn_left(repo, turn, during):
    repo.user("git switch -qc theirs; echo 1 > README.md; git commit -qam 1; git switch -q -")
    repo.user("echo 2 > README.md; git commit -qam 2")
    turn(f"! {during}")
    paste_the_git_command(repo)
    repo.user("git diff --quiet --cached && ! git rev-parse -q --verify MERGE_HEAD")


def test_what_the_user_had_staged_before_the_turn_is_not_mentioned(repo, turn):
    repo.user("echo mine > README.md; git add README.md")
    turn("echo bad > README.md")
    assert "staged" not in repo.user("sandkeeper undo").err
