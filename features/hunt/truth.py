"""Exit 0 is true. Two ways to know the right result of `land`, `apply` and `sync`, with no second implementation.

Until work has first moved, plain git gives it, in the twin. After that, the owners of the lines imply it.
A sandbox's target, if it has one, stands in for the source.
Where the manual allows two results, both are allowed here.
"""

import re

from hunt.moves import AGENTS_LINES, AGENTS_PATHS, BLURS, CROSSES, SHARED_FILE, TANGLES, doubt_of
from hunt.witness import MOVERS
from support.shell import git

# The documented limits, and the only things that are left out of a comparison.
LIMITS = {
    "a nested repository is skipped": lambda case, path: path == "nested",
    "only `land` moves a submodule's pointer": lambda case, path: case.in_files and path in ("lib", "vendor"),
    "git does not list an ignored file": lambda case, path: case.is_hidden(path),
}
_TEAMS = "team.md"


class Case:
    """The last command, with what is known of all that came before it."""

    def __init__(self, witness, told):
        self.witness, self.twin, self.act = witness, witness.twin, witness.last
        act, self.earlier = self.act, [each for each in witness.acts[:-1] if "--dry-run" not in each.line]
        self.source, self.agent, self.told = act.target or act.before.source, act.agent, told
        self.in_files = act.verb != "land"
        self.moved = [each for each in self.earlier if each.verb in MOVERS and each.code == 0]
        self.doubt = max(doubt_of(told), BLURS * (self._went_back() or self._lost_its_start() or self._put_away()))
        # Whether the user's uncommitted files have ever been put in the sandbox.
        givers = [each for each in self.earlier if each.verb == "sync" or each.line.endswith(("--dirty", "--copy"))]
        self.was_given = not act.target and any(not self.twin.is_clean(each.before.source) for each in givers)

    def _went_back(self):
        """Going back to an older commit is not work, and taking work back is. After a land, one act can be both."""
        heads = [each.after.box.head for each in self.moved if each.after.box]
        return not all(self.twin.reaches(self.agent.head, head) for head in heads[-1:]) or any(
            not self.twin.reaches(later.agent.head, head) for head, later in zip(heads, self.moved[1:], strict=False)
        )

    @property
    def start(self):
        return next(each.after.box.head for each in self.earlier if each.after.box)

    def _lost_its_start(self):
        """The commit that the user dropped may have had some of the agent's paths in it."""
        has_dropped = self.agent and "the user drops the last commit" in self.told
        return bool(has_dropped) and not self.twin.reaches(self.source.head, self.start)

    def _put_away(self):
        """A stash does not take back work that has moved."""
        stashes = [at for at, text in enumerate(self.told) if text == "the agent stashes all changes"]
        return any(f"`{each.line}`" in " ".join(self.told[:at]) for at in stashes for each in self.moved)

    @property
    def is_over_a_stale_pointer(self):
        """As under git, a land leaves a submodule's checkout as it was, and the user's `git add -A` commits that."""
        lands = [each.after.source.head for each in self.moved if each.verb == "land"]
        pointers = {self.twin.parts(head).get(("lib", 0)) for head in (*lands[-1:], self.source.head)}
        return len(pointers) > 1 and re.findall("^conflict: (.*)", self.act.result.said, re.MULTILINE) == ["lib"]

    def moves_work(self, *codes):
        act = self.act
        return act.verb in MOVERS and act.is_real and act.code in codes and " -- " not in act.line and self.agent

    @property
    def is_first(self):
        """Nothing has moved or been given, and the sandbox's own commits are the agent's or published.

        With a target, only a squash hides anything from git.
        """
        said = " ".join(self.told)
        if self.act.target:
            return "merges the pull request" not in said
        if self.moved or self.was_given or any(words in said for words in ("squash-m", "--from", "by hand", "picks")):
            return False
        authors = self.twin.git("log", "--format=%an", f"{self.source.head}..{self.agent.head}").split()
        return {*authors} <= {"Agent", "Teammate"} and self.twin.reaches(self.source.head, self.start)

    @property
    def base(self):
        return self.twin.git("merge-base", self.source.head, self.agent.head)

    @property
    def outcome(self):
        """The commit or the tree that the command has left."""
        act = self.act
        if "--branch" in act.line and "Nothing to" not in act.result.said:
            return git(self.witness.story.source, "rev-parse", act.line.split()[-1])
        after = act.after.box if act.verb == "sync" else act.after.source
        return after.tree if self.in_files else after.head

    def is_hidden(self, path):
        views = [self.agent, *filter(None, (*self.act.before, *self.act.after) * self.in_files)]
        return any(path in view.files and (path, 0) not in self.twin.parts(view.tree) for view in views)

    def parts(self, tree):
        parts = self.twin.parts(tree)
        if self.in_files and any("file modes" in text for text in self.told):
            parts = {key: value.replace("100755", "100644") for key, value in parts.items()}
        return parts

    def wrong(self, tree, allowed, keys):
        """Describe each part of `tree` that is not among those `allowed` for it."""
        found = self.parts(tree)
        keys = [key for key in sorted({*keys, *found}) if not any(limit(self, key[0]) for limit in LIMITS.values())]
        return [
            self._describe(key, found.get(key), allowed(key)[0]) for key in keys if found.get(key) not in allowed(key)
        ]

    def _describe(self, key, *values):
        path, line = key
        found, wanted = (self._show(value) for value in values)
        return f"{f'line {line} of ' if line else ''}{path} is {found}, and should be {wanted}"

    def _show(self, value):
        mode, _, blob = (value or "").partition(" ")
        if mode in ("100644", "100755", "120000"):
            return f"{self.twin.attempt('cat-file', 'blob', blob)!r:.60} ({mode})"
        return "absent" if value is None else repr(value)

    def gits_answers(self):
        """A merge's tree and then a rebase's, or None for a conflict. Either is right."""
        ours = self.twin.commit(self.source) if self.in_files else self.source.head
        theirs = self.twin.commit(self.agent)
        yield self.twin.merge(ours, theirs)
        yield self.twin.rebase(ours, theirs)


def _is_agents(key):
    return key[0] in AGENTS_PATHS or (key[0] == SHARED_FILE and key[1] in AGENTS_LINES)


def agrees_with_git(witness, told):
    case = Case(witness, told)
    if not (case.moves_work(0) and case.is_first):
        return
    complaints = []
    for tree in filter(None, case.gits_answers()):
        wanted, found = case.parts(tree), case.parts(case.outcome)
        if not case.act.target:
            # A teammate's commits may come along, or be left out.
            wanted = wanted | {(_TEAMS, 0): found.get((_TEAMS, 0))}
        complaints = case.wrong(case.outcome, lambda key, wanted=wanted: [wanted.get(key)], wanted)
        if not complaints:
            return
    raise AssertionError("; ".join(complaints) or "It succeeded where git stops at a conflict")


def agrees_with_the_owners(witness, told):
    case = Case(witness, told)
    if not case.moves_work(0) or case.doubt >= CROSSES:
        return
    agents, committed, base = map(case.parts, (case.agent.tree, case.agent.head, case.base))
    users = case.parts(case.source.tree if case.in_files else case.source.head)

    # As under git, a land leaves a submodule's checkout as it was, and the user's `git add -A` commits that again.
    landed = [case.twin.parts(each.after.source.head).get(("lib", 0)) for each in case.moved if each.verb != "sync"]

    def allowed(key):
        if key == ("lib", 0) and agents.get(key) in landed:
            return [agents.get(key), users.get(key)]
        if _is_agents(key):
            # What the agent has taken back may have been merged meanwhile.
            may_return = case.act.target and agents.get(key) == base.get(key)
            return [agents.get(key), *[users.get(key)] * bool(case.doubt >= BLURS or case.was_given or may_return)]
        # The agent's commits may carry what it took from others.
        carried = [committed.get(key)] * (committed.get(key) != base.get(key))
        return [users.get(key), *carried, *[agents.get(key)] * (case.was_given and case.act.verb == "sync")]

    complaints = case.wrong(case.outcome, allowed, {*agents, *users})
    assert not complaints, "; ".join(complaints)


def files_follow_the_branch(witness, told):
    """A land leaves no difference between HEAD, the index and the files that was not there before."""
    case = Case(witness, told)
    if case.act.verb == "land" and case.moves_work(0):
        before, after = case.source, case.act.after.source
        assert case.twin.reaches(after.head, before.head), "The branch did not move forward"
        case.in_files = True
        old, new = case.parts(before.head), case.parts(after.head)
        for was, now in ((before.index, after.index), (before.tree, after.tree)):
            mine = case.parts(was)
            if old == mine:
                complaints = case.wrong(now, lambda key: [new.get(key)], new)
            elif case.doubt < CROSSES:
                kept = [
                    key for key in {*old, *mine} if key[0] in ("README.md", "mine.md") and old.get(key) == new.get(key)
                ]
                complaints = [f"{key[0]} was changed" for key in kept if case.parts(now).get(key) != mine.get(key)]
            else:
                complaints = []
            assert not complaints, f"In the user's index or files, {'; '.join(complaints)}"


def conflicts_are_real(witness, told):
    case = Case(witness, told)
    if case.moves_work(4):
        by_git = case.is_first and case.twin.is_clean(case.source) and case.doubt != BLURS and all(case.gits_answers())
        by_owners = case.doubt < TANGLES and not case.was_given and not case.is_over_a_stale_pointer
        ignored = case.in_files and any(map(case.is_hidden, AGENTS_PATHS[:4]))
        if not ignored and not any('"build/7"' in text for text in told):
            assert not (by_git or by_owners), f"Nobody's edits meet, but it said:\n{case.act.result.said}"


def commits_are_honest(witness, told):
    case = Case(witness, told)
    if case.act.verb != "land" or not case.moves_work(0):
        return
    twin, tip, source = case.twin, case.outcome, witness.story.source
    theirs, ours, old = (
        twin.git("rev-list", "-1", each, "--", _TEAMS) for each in (case.agent.head, tip, case.source.head)
    )
    if theirs and ours != old and not case.moved:
        published = git(witness.story.scratch / "remote", "rev-list", "main").split()
        assert theirs not in published or ours in published, "A teammate's published commit was copied or squashed"
    made = twin.git("log", "--format=%ce %s", tip, f"^{case.source.head}", f"^{case.agent.head}").splitlines()
    email = git(source, "config", "user.email")
    assert all(line.startswith(f"{email} ") for line in made), f"The committer should be {email}: {made}"
    has_merges = twin.git("rev-list", "--merges", f"{case.source.head}..{case.agent.head}")
    if case.is_first and twin.is_clean(case.agent) and not has_merges and "--squash" not in case.act.line:
        assert not any("Work from" in line for line in made), (
            f"The sandbox was clean, but a commit was invented: {made}"
        )


def branch_is_kept(witness, told):
    case = Case(witness, told)
    act, twin = case.act, case.twin
    if act.target and case.moves_work(0, 4):
        assert twin.reaches(act.after.box.head, act.target.head), "The sandbox is still behind its target"
        assert "--merge" not in act.line or twin.reaches(act.after.box.head, case.agent.head), "A commit was dropped"
    if act.verb == "remove" and act.before.box and any("--checkout" in text for text in told):
        tip = git(witness.story.source, "for-each-ref", "--format=%(objectname)", "refs/heads/fix")
        assert tip == case.agent.head, "The branch that was checked out has gone, or moved"


def removes_just_the_merged(witness, told):
    case = Case(witness, told)
    act, twin = case.act, case.twin
    if act.line != "sandkeeper remove --merged" or not act.before.box:
        return
    agents, base = twin.parts(case.agent.tree), twin.parts(case.base)
    work = {key for key in {*agents, *base} if agents.get(key) != base.get(key)}
    if act.after.box:
        is_merged = work and twin.is_clean(case.agent) and next(case.gits_answers()) == case.source.tree
        # A merge cannot see that the agent has since taken back a line that was squashed into the target.
        targets = twin.parts(case.source.tree)
        own = filter(_is_agents, {*targets, *agents})
        is_merged = is_merged and all(targets.get(key) == agents.get(key) for key in own)
        assert not is_merged, f"A merge would add nothing to the target, but it said:\n{act.result.said}"
    else:
        for commit in twin.git("rev-list", f"{case.base}..{case.source.head}").split():
            work = {key for key in work if twin.parts(commit).get(key) != agents.get(key)}
        assert not work, f"It was removed, though the target never had its {sorted(work)}"


def names_what_it_leaves(witness, told):
    case = Case(witness, told)
    if case.act.verb == "apply" and case.moves_work(0) and case.is_first:
        base, agents = case.twin.parts(case.base), case.twin.parts(case.agent.head)
        for path in ("lib", "vendor"):
            if base.get((path, 0)) != agents.get((path, 0)):
                assert path in case.act.result.err, f"It does not say that it left the submodule {path} behind"


def lists_the_work(witness, told):
    case = Case(witness, told)
    if case.act.verb not in ("status", "diff") or case.act.code or not case.agent:
        return
    answer = case.act.result.json
    listed = {each["path"] for each in answer.get("sandboxes", [answer])[0]["changes"]}
    agents = case.twin.parts(case.agent.tree)

    def differing(tree):
        parts = case.twin.parts(tree)
        return {key[0] for key in {*agents, *parts} if agents.get(key) != parts.get(key)}

    def judged(paths):
        return sorted(path for path in paths - {_TEAMS} if not any(limit(case, path) for limit in LIMITS.values()))

    if case.is_first and case.doubt < BLURS:
        assert judged(listed) == judged(differing(case.base)), f"It lists {listed}, not {differing(case.base)}"
    elif case.doubt < TANGLES and not case.was_given and not differing(case.source.head) | differing(case.source.tree):
        assert not judged(listed), f"All has landed, but it lists {', '.join(listed)}"
