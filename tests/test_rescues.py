"""Which name finds which rescue, whose marks it goes by, and when the log says that it has landed."""

import pytest

from sandkeeper import NotFoundError

from tables import cases


def rescue_of(repo, name, work):
    box = repo.create(name)
    repo.agent(work)
    return repo.keeper().rescue(box.remove().rescue, repo.source)


def landed(repo):
    return {each.label: each.landed for each in repo.keeper().workspace(repo.source).log() if each.kind != "undo"}


def paths(changes):
    return [change.path for change in changes]


def test_each_rescue_goes_by_its_own_marks(repo):
    rescues = [rescue_of(repo, name, f"echo {name} > {name}") for name in "ab"]
    for one, other in (rescues, rescues[::-1]):
        work, others = one.diff().changes, other.diff().changes
        one.land()
        assert (len(work), one.diff().changes, other.diff().changes) == (1, (), others)
        repo.user("git reset -q --hard HEAD~")


@cases(
    "doing, has_landed",
    {
        "nothing": (":", False),
        "an apply": ("sandkeeper apply $RESCUE", True),
        "an apply of a part": ("sandkeeper apply $RESCUE -- a", False),
        "an apply that was undone": ("sandkeeper apply $RESCUE\nsandkeeper restore $UNDO", False),
        "a land": ("sandkeeper land $RESCUE", True),
        "a land that was taken back": ("sandkeeper land $RESCUE\ngit reset -q --hard HEAD~", False),
    },
)
def test_the_log_says_whether_a_rescue_has_landed(repo, doing, has_landed):
    rescue_of(repo, "box", "echo a > a; echo b > b")
    for line in ("sandkeeper checkpoint -m mine", *doing.splitlines()):
        repo.user(line)
    assert landed(repo) == {"rescue of box": has_landed, "mine": None}


@cases(
    "afterwards, has_landed",
    {
        "nothing": (":", True),
        "another edit": ("echo b > b", False),
        "something that is only staged": ("echo b > b; git add b; rm b", False),
    },
)
def test_the_rescue_of_applied_work_has_landed_unless_there_is_more(repo, afterwards, has_landed):
    box = repo.create()
    repo.agent("echo a > a")
    box.apply()
    repo.agent(afterwards)
    box.remove()
    assert landed(repo) == {"rescue of box": has_landed}


def test_four_digits_of_a_hash_name_work_and_neither_three_nor_a_checkpoints_label_do(repo):
    commit = repo.keeper().workspace(repo.source).checkpoint("mine").commit
    for name in (commit[:4], commit[:5], commit):
        assert repo.keeper().rescue(name, repo.source).checkpoint.commit == commit
    for name in (commit[:3], "mine"):
        with pytest.raises(NotFoundError, match="There is no rescue"):
            repo.keeper().rescue(name, repo.source)


def test_a_name_that_finds_nothing_is_quoted_only_in_part(repo):
    keeper, name = repo.keeper(), "z" * 300
    for size, find in (
        (80, lambda: keeper.rescue(name, repo.source)),
        (80, lambda: keeper.workspace(repo.source).restore(name)),
        (200, lambda: keeper.get(name, repo.source)),
        (200, lambda: keeper.create(repo.source, target=name[:240])),
    ):
        with pytest.raises(NotFoundError, match=f"'z{{{size}}}'"):
            find()


def test_a_rescue_is_named_by_twelve_digits_wherever_the_user_is_to_type_it(repo):
    rescue = rescue_of(repo, "box", "echo theirs > README.md")
    short = rescue.checkpoint.commit[:12]
    repo.user("echo mine > README.md")
    repo.tries("sandkeeper apply $RESCUE").expect(4, f"sandkeeper create --from {short}\n")
    repo.user("sandkeeper restore $RESCUE; sandkeeper revert $RESCUE")
    labels = [each.label for each in repo.keeper().workspace(repo.source).log() if each.kind == "undo"]
    assert labels == [f"before reverting {short}", f"before restoring {short}"]


def test_what_a_sandbox_got_from_a_checkpoint_is_not_rescued_while_that_is_kept(repo):
    repo.user("echo draft > draft; sandkeeper checkpoint -m draft; rm draft")
    assert repo.create(from_="draft").remove().rescue is None
    box = repo.create("second", from_="draft")
    repo.user("git for-each-ref --format='delete %(refname)' refs/sandkeeper/main | git update-ref --stdin")
    assert (box.remove().only_copies, repo.rescued("draft")) == (("draft",), "draft\n")


def test_a_deleted_sandbox_gives_its_last_checkpoint_and_the_commits_since(repo):
    box = repo.create()
    repo.agent("echo a > a; sandkeeper checkpoint; echo b > b; git add b; git commit -qm b")
    repo.user("rm -r $BOX")
    assert paths(repo.keeper().rescue(box.remove().rescue, repo.source).diff().changes) == ["a", "b"]


def test_only_a_rescue_has_files_set_aside(repo):
    repo.user("echo .env > .worktreeinclude; echo old > .env; sandkeeper checkpoint")
    rescue = rescue_of(repo, "box", "echo new > .env")
    assert [each.aside for each in repo.keeper().log(repo.source) if each.aside] == [rescue.checkpoint.aside]


@cases(
    "doing, staying",
    {
        "no branch": (":", ()),
        "one that the agent made": ("git switch -qc theirs", ("theirs",)),
        "one that the agent made and left": ("git switch -qc theirs; git switch -q --detach", ()),
    },
)
def test_the_outcome_names_the_branches_that_stay(repo, doing, staying):
    box = repo.create(branch="topic")
    repo.agent(doing)
    assert box.remove().branches == staying


@pytest.mark.parametrize("origin", ["its setup", "a rescue"])
def test_what_was_staged_from_the_start_is_not_rescued_though_the_index_was_written_since(repo, origin):
    only_staged = "echo a > a; git add a; rm a"
    if origin == "a rescue":
        box = repo.create(from_=rescue_of(repo, "first", only_staged).checkpoint.commit)
    else:
        repo.user(f"git config sandkeeper.setup '{only_staged}'")
        box = repo.create()
    repo.agent("touch -d 2001-01-01 README.md; git add README.md")
    assert (repo.in_box("git show :a"), box.remove().rescue) == ("a", None)


def test_the_staged_files_of_a_rescue_have_our_side_of_a_conflict(repo):
    repo.user("git switch -qc side; echo theirs > README.md; git commit -qam theirs; git switch -q main")
    work = "echo ours > README.md; git commit -qam ours; git merge side || :; echo a > a; git add a; rm a"
    staged = rescue_of(repo, "box", work).checkpoint.staged
    assert (repo.saved("README.md", staged), repo.saved("a", staged)) == ("ours\n", "a\n")


def test_a_sandbox_whose_checkpoints_were_deleted_is_still_rescued(repo):
    repo.create()
    repo.agent("echo work > f")
    repo.user("git for-each-ref --format='delete %(refname)' refs/sandkeeper | git update-ref --stdin")
    repo.user("sandkeeper remove box")
    assert repo.rescued("f") == "work\n"
