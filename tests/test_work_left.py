"""After each of these stories, `diff`, `status`, `apply` and `land` agree on the work that is left.

A story is a list of shell lines. The agent's begin with `>`, and the others are the user's.
The work is given as `+added -deleted ~modified`.
"""

import pytest

from tables import cases

SIGNS = {"added": "+", "deleted": "-", "modified": "~", "A": "+", "D": "-", "M": "~"}
LAND, APPLY, SYNC = (f"sandkeeper {verb} box" for verb in ("land", "apply", "sync"))
COMMIT = "git add -A; git commit -qm"
REVERT = "git revert --no-edit"
REWORD = "git commit -q --amend -m reworded"
SQUASH = 'git merge -q --squash "$(git -C "$BOX" rev-parse {})"; git commit -qm squashed'


def commits(*names):
    """A commit for each of `a` or `a=text`."""
    return "; ".join(f"echo {name} > {name[0]}; {COMMIT} {name}" for name in names)


def agent(*names):
    return f"> {commits(*names)}"


def play(repo, story):
    for line in story:
        repo.agent(line[1:]) if line.startswith(">") else repo.user(line)


def signed(changes):
    return " ".join(SIGNS[change.status] + change.path for change in changes)


def landed_since(repo, head):
    rows = repo.in_source(f"git diff --name-status --no-renames {head} HEAD").splitlines()
    return " ".join(SIGNS[row[0]] + row[2:] for row in rows)


def check_work_is(repo, box, left):
    (status,) = repo.keeper().status(source=repo.source)
    assert (signed(box.diff().changes), signed(status.changes), status.problem) == (left, left, None)
    assert signed(box.apply(dry_run=True).changes) == left
    head = repo.in_source("git rev-parse HEAD")
    box.land()
    assert (landed_since(repo, head), repo.in_source("git status -s")) == (left, "")
    assert not box.diff().changes


TWO_LANDS = [agent("a"), LAND, agent("b"), LAND]
TWO_LONG_LANDS = [agent("f=1", "x"), LAND, agent("f=2", "y"), LAND]


@cases(
    "story, left",
    {
        "the second is reverted": ([*TWO_LANDS, f"{REVERT} HEAD"], "+b"),
        "both are reverted": ([*TWO_LANDS, f"{REVERT} HEAD~2.."], "+a +b"),
        "a part of each is reverted": ([*TWO_LONG_LANDS, f"{REVERT} HEAD HEAD~2"], "+x +y"),
        "a part of the second is reverted": ([*TWO_LONG_LANDS, f"{REVERT} HEAD"], "+y"),
        "the second is reverted, and a part of the first": ([*TWO_LONG_LANDS, f"{REVERT} HEAD~3.."], "~f +x +y"),
        "the second is dropped": ([*TWO_LANDS, "git reset -q --hard HEAD~"], "+b"),
        "the first is dropped": ([*TWO_LANDS, "git rebase -q --onto HEAD~2 HEAD~"], "+a"),
        "both are dropped": ([*TWO_LANDS, "git reset -q --hard HEAD~2"], "+a +b"),
        "the last commit is dropped": ([*TWO_LONG_LANDS, "git reset -q --hard HEAD~"], "+y"),
        "both are squashed": ([*TWO_LONG_LANDS, "git reset -q --soft HEAD~4; git commit -qm all"], ""),
        "both are squashed and reverted": (
            [*TWO_LANDS, f"git reset -q --soft HEAD~2; git commit -qm all; {REVERT} HEAD"],
            "+a +b",
        ),
        "each is reworded": ([agent("a"), LAND, REWORD, agent("b"), LAND, REWORD], ""),
        "each is reworded, and the second reverted": (
            [agent("a"), LAND, REWORD, agent("b"), LAND, REWORD, f"{REVERT} HEAD"],
            "+b",
        ),
        "the last commit is amended on its own line": (
            [*TWO_LONG_LANDS, "echo mine > y; git commit -qa --amend --no-edit", agent("z")],
            "+z",
        ),
        "the user deletes a landed file": ([*TWO_LANDS, f"rm b; {COMMIT} mine"], ""),
        "the user renames a reworded one": ([*TWO_LANDS, REWORD, f"git mv b c; {COMMIT} mine"], ""),
        "a sync comes between": ([agent("a"), LAND, commits("u"), SYNC, agent("b"), LAND, f"{REVERT} HEAD"], "+b"),
        "both are dropped after a sync": ([*TWO_LANDS, SYNC, "git reset -q --hard HEAD~2"], "+a +b"),
        "the second has an edit on top of its commit": ([agent("a"), LAND, agent("b"), "> echo 2 > b", LAND], ""),
        "the agent commits that edit": ([agent("a"), "> echo 2 > a", LAND, f"> {COMMIT} 2", agent("b"), LAND], ""),
        "the agent drops the second": ([*TWO_LANDS, "> git reset -q --hard HEAD~"], ""),
        "the agent reverts the first": ([*TWO_LANDS, f"> {REVERT} HEAD~"], "-a"),
        "the agent amends the second": ([*TWO_LANDS, "> echo 2 > b; git commit -qa --amend --no-edit"], "~b"),
    },
)
def test_after_two_lands(repo, story, left):
    box = repo.create()
    play(repo, story)
    check_work_is(repo, box, left)


SYNCED_LAND = [commits("a=0"), SYNC, agent("a=1"), LAND, SYNC]


@cases(
    "story, left",
    {
        "the agent renames its file": ([REWORD, "> mv a b", LAND], ""),
        "the agent deletes its file": ([REWORD, "> rm a", LAND], ""),
        "the agent puts the old text back": ([REWORD, agent("a=0"), LAND], ""),
        "the user deletes its file": ([REWORD, f"rm a; {COMMIT} mine"], ""),
        "the user reverts it": ([REWORD, f"{REVERT} HEAD"], "~a"),
        "it is squashed, and then renamed": ([f"git reset -q --soft HEAD~; {COMMIT} mine", "> mv a b", LAND], ""),
        "it is amended, and then deleted": (["echo 2 > a; git commit -qa --amend --no-edit", f"rm a; {COMMIT} x"], ""),
        "it is dropped": (["git reset -q --hard HEAD~"], "~a"),
        "it is dropped, landed again and renamed": (["git reset -q --hard HEAD~", LAND, "> mv a b", LAND], ""),
        "it is dropped, and lands under a new name": (["git reset -q --hard HEAD~", "> mv a b", LAND], ""),
        "it is dropped from under the next": ([agent("b"), LAND, "git rebase -q --onto HEAD~2 HEAD~"], "~a"),
    },
)
def test_after_a_synced_land_is_rewritten(repo, story, left):
    box = repo.create()
    play(repo, [*SYNCED_LAND, *story])
    check_work_is(repo, box, left)


TWO_APPLIES = ["> echo a > a", APPLY, "> echo b > b", APPLY]


@cases(
    "story, left",
    {
        "both are committed": ([*TWO_APPLIES, f"{COMMIT} mine"], ""),
        "the first is committed": ([*TWO_APPLIES, f"rm b; {COMMIT} mine"], "+b"),
        "both are thrown away": ([*TWO_APPLIES, "git clean -qf"], "+a +b"),
        "both are committed and reverted": ([*TWO_APPLIES, f"{COMMIT} mine; {REVERT} HEAD"], "+a +b"),
        "the agent takes one back": ([*TWO_APPLIES, f"{COMMIT} mine", "> rm a"], "-a"),
        "the agent commits them too": ([*TWO_APPLIES, f"{COMMIT} mine", f"> {COMMIT} work; touch c"], "+c"),
        "one is committed after a sync": (["> echo a > a", APPLY, commits("u"), SYNC, "> touch b"], "+b"),
    },
)
def test_after_applies(repo, story, left):
    box = repo.create()
    play(repo, story)
    check_work_is(repo, box, left)


@cases(
    "story, left",
    {
        "all is squashed": ([agent("a", "b"), SQUASH.format("HEAD")], ""),
        "the first two are squashed": ([agent("a", "b", "c"), SQUASH.format("HEAD~")], "+c"),
        "the agent goes on in the same file": ([agent("a=1", "a=2"), SQUASH.format("HEAD"), agent("a=3")], "~a"),
        "it goes on there four times": (
            [agent("a=1"), SQUASH.format("HEAD"), agent("a=2", "a=3", "a=4", "a=5")],
            "~a",
        ),
        "the agent takes back a part": ([agent("a", "b"), SQUASH.format("HEAD"), f"> rm b; {COMMIT} back"], "-b"),
        "the squash is reverted": ([agent("a", "b"), SQUASH.format("HEAD"), f"{REVERT} HEAD"], "+a +b"),
        "the user goes on from the squash": ([agent("a", "b"), SQUASH.format("HEAD"), commits("a=mine")], ""),
        "the last is picked": ([agent("a", "b"), 'git cherry-pick "$(git -C "$BOX" rev-parse HEAD)"'], "+a"),
        "the last is picked and reverted": (
            [agent("a", "b"), f'git cherry-pick "$(git -C "$BOX" rev-parse HEAD)"; {REVERT} HEAD'],
            "+a +b",
        ),
    },
)
def test_after_the_user_took_commits_with_git(repo, story, left):
    box = repo.create()
    play(repo, story)
    check_work_is(repo, box, left)


EXPIRE = "> git reflog expire --expire=all HEAD"
AMEND = "> echo a > a; git add a; git commit -q --amend --no-edit"


@cases(
    "story, left",
    {
        "it amends the start": ([AMEND], "+a"),
        "it amends the start, with no reflog": ([AMEND, EXPIRE], "+a"),
        "it amends the start's file away": (["> git rm -q s; git commit -q --amend --allow-empty -m none"], "-s"),
        "it goes back, and on": (["> git reset -q --hard HEAD~", agent("a")], "+a"),
        "it goes back, and on, with no reflog": (["> git reset -q --hard HEAD~", agent("a"), EXPIRE], "+a"),
        "it checks out an older commit": (["> git checkout -q HEAD~", agent("a")], "+a"),
        "it merges the user's commit": ([commits("u"), agent("a"), "> git merge -q --no-edit main"], "+a"),
        "it rebases on the user's commit": ([commits("u"), agent("a"), "> git rebase -q main"], "+a"),
        "it untracks a file and ignores it": (["> git rm -q --cached s; echo s >> .gitignore"], "~.gitignore -s"),
        "it commits that": ([f"> git rm -q --cached s; echo s >> .gitignore; {COMMIT} x"], "~.gitignore -s"),
        "it untracks a file, and leaves it": (["> git rm -q --cached s; git commit -qm x; touch a"], "+a"),
        "it ignores a tracked file": ([f"> echo s >> .gitignore; echo 2 > s; {COMMIT} x"], "~.gitignore ~s"),
    },
)
def test_after_the_agent_used_git(repo, story, left):
    repo.user(commits("s"))
    box = repo.create()
    play(repo, story)
    check_work_is(repo, box, left)


UNTRACK = f"git rm -q --cached s; echo s >> .gitignore; {COMMIT} untrack"
MERGE = 'git merge -q "$(git -C "$BOX" rev-parse HEAD)"'


@cases(
    "story, left",
    {
        "it has landed": ([f"> {UNTRACK}", LAND, agent("a")], "+a"),
        "it was squashed, and synced": ([f"> {UNTRACK}", f"{LAND} --squash", SYNC, agent("a")], "+a"),
        "the user merged it": ([f"> {UNTRACK}", MERGE, agent("a")], "+a"),
        "the user did it": ([UNTRACK, SYNC, agent("a")], "+a"),
        "the agent stages the file again": ([f"> {UNTRACK}", LAND, "> git add -f s"], "+s"),
        "it does so before the land": ([f"> {UNTRACK}", "> git add -f s"], "~.gitignore"),
        "the agent stops ignoring it": ([f"> {UNTRACK}", LAND, "> git checkout -q HEAD~ .gitignore"], "~.gitignore +s"),
    },
)
def test_after_a_file_was_untracked_and_ignored(repo, story, left):
    repo.user(commits("s"))
    box = repo.create()
    play(repo, story)
    check_work_is(repo, box, left)
    assert not box.diff().skipped


def test_a_file_that_the_agent_added_and_later_untracked_stays_out(repo):
    box = repo.create()
    play(repo, [agent("s"), LAND, f"> {UNTRACK}", MERGE])
    check_work_is(repo, box, "")


@cases(
    "story",
    {
        "by the agent": [f"> {UNTRACK}", LAND],
        "squashed": [f"> {UNTRACK}", f"{LAND} --squash"],
        "by the user": [UNTRACK, SYNC],
    },
)
def test_an_edit_to_a_file_that_was_untracked_is_named_and_rescued_but_does_not_land(repo, story):
    repo.user(commits("s"))
    box = repo.create()
    play(repo, [*story, "> echo secret > s"])
    landing = box.land()
    assert (landing.commits, [each.path for each in landing.skipped]) == ((), ["s"])
    box.remove()
    assert repo.rescued("s") == "secret\n"


def test_an_edit_is_taken_back_to_a_commit_that_kept_its_hash(repo):
    repo.user("touch mine")
    box = repo.create(dirty=True)
    play(repo, ["> echo 1 > a; git add a; git commit -qm one", agent("a=2"), LAND, "rm mine", "> echo 1 > a"])
    check_work_is(repo, box, "~a")


DROP = f"> {COMMIT} all; git reset -q --hard HEAD~"


@cases(
    "story, applied",
    {
        "it stashes the user's file": (["> git stash -qu"], ""),
        "it commits the file, and drops the commit": ([DROP], ""),
        "it commits the file, and reverts the commit": ([f"> {COMMIT} all; {REVERT} HEAD"], ""),
        "it reverts its own applied file": (["> touch a", APPLY, f"> {COMMIT} all; {REVERT} HEAD"], "-a"),
        "it deletes the file": (["> rm mine"], "-mine"),
        "it deletes the file, and stashes another": (["> rm mine; touch a; git stash -qu"], "-mine"),
        "it drops a file that a sync brought": (["touch later", SYNC, DROP], ""),
        "it drops its own applied file": (["> touch a", APPLY, DROP], "-a"),
        "it brings the file back": (["> git stash -qu; git stash apply -q"], ""),
    },
)
def test_what_the_agent_puts_away_of_the_users_is_no_deletion(repo, story, applied):
    repo.user("echo mine > mine")
    box = repo.create(dirty=True)
    play(repo, story)
    assert signed(box.apply().changes) == applied
    assert (repo.source / "mine").exists() is ("-mine" not in applied)


RESOLVE = "> sed -i '/^[<=>]/d' mine"


@cases(
    "before, after, applied",
    {
        "it brought a new file back": (["> git stash -qu; git stash apply -q; echo more >> mine"], [], "~mine"),
        "it dropped a commit of the file": ([DROP, "> echo other > mine"], [], "~mine"),
        "a second sync follows": ([DROP, "> echo other > mine"], ["touch later", SYNC], "~mine"),
        "it stashes the resolution": ([DROP, "> echo other > mine"], ["> git stash -qu"], ""),
    },
)
def test_a_resolved_conflict_over_what_was_put_away_stays_resolved(repo, before, after, applied):
    repo.user("echo mine > mine")
    box = repo.create(dirty=True)
    play(repo, before)
    assert box.sync().conflicts == ("mine",)
    play(repo, [RESOLVE, *after])
    assert signed(box.apply().changes) == applied
    assert repo.in_source("cat mine") == (repo.in_box("cat mine") if applied else "mine")


def test_a_resolution_does_not_take_along_the_users_other_lines_that_were_put_away(repo):
    repo.user("sed -i '1s/.*/mine/;12s/.*/mine/' src/app.py")
    box = repo.create(dirty=True)
    rewrite = "> git stash -q; sed -i '1s/.*/other/' src/app.py"
    play(repo, [rewrite])
    assert box.sync().conflicts == ("src/app.py",)
    play(repo, [rewrite])
    repo.tries(APPLY).expect(4)


@cases(
    "story",
    {
        "an apply that was thrown away": [APPLY, "git checkout -q ."],
        "a land that was dropped": [LAND, "git reset -q --hard HEAD~"],
    },
)
def test_an_edit_that_was_taken_back_follows_the_users_rename(repo, story):
    box = repo.create()
    play(repo, ["> echo more >> src/app.py", *story, f"git mv src/app.py app.py; {COMMIT} rename"])
    assert signed(box.apply(dry_run=True).changes) == signed(box.land().changes) == "~app.py"
    assert repo.in_source("git show HEAD:app.py").endswith("more")


@pytest.mark.parametrize("rescued", [False, True], ids=["a sandbox", "its rescue"])
@cases(
    "target, is_left_out",
    {
        "a file of the source": ("$SOURCE/README.md", True),
        "another name for the source": ("$SCRATCH/alias/README.md", True),
        "a link of the source's that leads out": ("$SOURCE/out.log", True),
        "a file of its own": ("README.md", False),
        "somewhere else": ("$SCRATCH", False),
    },
)
def test_a_link_into_the_source_is_not_work(repo, rescued, target, is_left_out):
    repo.user("ln -s $SOURCE $SCRATCH/alias; ln -s $SCRATCH out.log")
    work = repo.create()
    repo.agent(f"ln -s src a; ln -s {target} link")
    if rescued:
        work = repo.keeper().rescue(work.remove().rescue, repo.source)
    result = work.apply()
    assert rescued or [each.path for each in result.skipped] == ["link"] * is_left_out
    assert signed(result.changes) == ("+a" if is_left_out else "+a +link")
