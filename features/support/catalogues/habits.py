"""What people do with git all day: `{who} {habit}`. The agent of an isolated sandbox does it inside.

A habit that cannot be done fails, and first gives up what it had begun.
"""

import os

from support import disk

_COMMIT = "git add -A; git commit -qm work"
_LAST_IS_OWN = 'test "$(git log -1 --format=%an)" = "$GIT_AUTHOR_NAME"; test $(git log -1 --format=%p | wc -w) = 1'
_AMEND = 'git commit -q --amend -m "$(git log -1 --format=%s), amended"'
_CLEAN = 'test -z "$(git status --porcelain)"'
# After a change to the attributes, whether git sees a file as edited would depend on the clock.
_KEEPS_ATTRIBUTES = "git diff --quiet HEAD~ HEAD -- .gitattributes"
_NOT_SPARSE = 'test "$(git config core.sparseCheckout)" != true'
_SUBMODULE = "git -c protocol.file.allow=always submodule -q"
_TEAMMATE = "cd $SCRATCH/teammate; export GIT_AUTHOR_NAME=Teammate; git pull -q"


def _or_abort(verb, line):
    return f"{_CLEAN}; git {line} || {{ git {verb} --abort; false; }}"


def _nested(path):
    return f"test ! -e {path}; git init -q {path}; cd {path}; echo only here > own; {_COMMIT}"


HABITS = {
    # Files
    'renames "src/lib.py" to "src/util.py"': "mv src/lib.py src/util.py",
    'renames "src/app.py" to "src/main.py"': "mv src/app.py src/main.py",
    'renames the folder "src" to "core", and commits': (f"test ! -e core; {_NOT_SPARSE}; mv src core; {_COMMIT}"),
    'makes "src/lib.py" executable': "chmod +x src/lib.py",
    'commits the mode of "src/lib.py" as executable': (
        "test -e src/lib.py; git update-index --chmod=+x src/lib.py; chmod +x src/lib.py; git commit -qm mode"
    ),
    'links "latest" to "README.md"': "ln -s README.md latest",
    'takes back the edits to "src/lib.py"': "git checkout -q HEAD src/lib.py",
    'leaves the sparse checkout, and edits "far/f"': "test -e far/f || git sparse-checkout disable; echo x >> far/f",
    'moves the line "fix" to the end of "src/app.py", and commits': (
        f"grep -qx fix src/app.py; sed -i -e /^fix$/d -e '$a fix' src/app.py; {_COMMIT}"
    ),
    'commits the line "fix" in the middle of "src/app.py"': f"sed -i '7a fix' src/app.py; {_COMMIT}",
    'commits the removal of the line "fix"': f"sed -i /^fix$/d src/app.py; {_COMMIT}",
    "discards all uncommitted edits": "git checkout -q .",
    # Commits
    "stages all changes": "git add -A",
    "commits all changes": _COMMIT,
    'commits "one" in "src/lib.py", and nothing else': "echo one > src/lib.py; git commit -qm one src/lib.py",
    "amends the last commit with all changes": f"git rev-parse HEAD~; git add -A; {_AMEND}",
    "rewords the last commit": f"git rev-parse HEAD~; {_AMEND} --only",
    "amends their own last commit": f"{_LAST_IS_OWN}; git add -A; {_AMEND}",
    "uncommits their own last commit": f"{_LAST_IS_OWN}; git reset -q --soft HEAD~",
    "drops their own last commit": f"{_LAST_IS_OWN}; git reset -q --keep HEAD~",
    "reverts their own last commit": f"{_LAST_IS_OWN}; {_or_abort('revert', 'revert --no-edit HEAD')}",
    "drops the last commit": f"{_KEEPS_ATTRIBUTES}; git reset -q --keep HEAD~",
    "squashes the last two commits": "git reset -q --soft HEAD~2; git commit -qm both --allow-empty",
    "stashes all changes": f"! {_CLEAN} || exit 1; git stash -uq",
    "stashes all changes, and takes them out again": f"! {_CLEAN} || exit 1; git stash -uq; git stash pop -q",
    # Branches
    "rebases on the branch main": _or_abort("rebase", "rebase -q main"),
    "merges the branch main": _or_abort("merge", "merge -q --no-edit main"),
    "picks the last commit of main": _or_abort("cherry-pick", "cherry-pick main"),
    "picks the sandbox's last commit": _or_abort("cherry-pick", "cherry-pick $(git -C $BOX rev-parse HEAD)"),
    "reverts the newest commit": f"{_KEEPS_ATTRIBUTES}; {_or_abort('revert', 'revert --no-edit HEAD')}",
    "pushes all but the last commit": "git push -q origin HEAD~:main",
    "pushes main": "git push -q origin main",
    "merges the sandbox's commits": _or_abort("merge", "merge -q --no-edit $(git -C $BOX rev-parse HEAD)"),
    "switches to a new branch": 'git switch -qc "topic-$GIT_AUTHOR_NAME"',
    "switches back to main": 'test "$(git branch --show-current)" != main; git switch -q main',
    "pulls with a rebase": _or_abort("rebase", "pull -q --rebase origin main"),
    'pushes the branch "fix"': "git push -qf origin HEAD:refs/heads/fix",
    "fetches from the remote": "git fetch -q",
    # What git ignores
    'has git ignore "notes.md"': "echo notes.md >> .gitignore",
    'stops tracking "src/lib.py", has git ignore it, and commits': (
        "git rm -q --cached src/lib.py; echo lib.py >> .gitignore; git add .gitignore; git commit -qm untrack"
    ),
    'has this repository alone ignore "notes.md"': "mkdir -p .git/info; echo notes.md >> .git/info/exclude",
    'commits the ignored "build/7" by force': "test -e build/7; git add -f build/7; git commit -qm built",
    'edits the ignored "build/7"': "echo edited >> build/7",
    'moves "build/8" to "kept.txt"': "mv build/8 kept.txt",
    'overwrites ".env"': "echo KEY=lost >> .env",
    'moves ".env" to "env.txt"': "mv .env env.txt",
    # Other repositories
    'commits a new submodule "vendor"': (
        f"test ! -e vendor; {_NOT_SPARSE}; "
        "git init -q $SCRATCH/vendor; git -C $SCRATCH/vendor commit -q --allow-empty -m one; "
        f"{_SUBMODULE} add $SCRATCH/vendor vendor; git commit -qm vendor"
    ),
    'commits a newer "lib"': (
        f"test -d lib; git -C $SCRATCH/lib commit -q --allow-empty -m newer; {_SUBMODULE} update --init --remote lib; "
        "git commit -qm newer lib"
    ),
    'commits the removal of "lib"': "git rm -q lib; git commit -qm gone",
    'commits in a new repository at "nested"': _nested("nested"),
    'commits in a new repository at "build/nested"': _nested("build/nested"),
}

# `a teammate {errand}`, in a repository "with a remote".
ERRANDS = {
    "pushes a commit": f"{_TEAMMATE}; echo more >> team.md; {_COMMIT}; git push -q",
    'squash-merges the branch "fix"': (
        f"{_TEAMMATE}; git merge -q --squash origin/fix || {{ git reset -q --hard; false; }}; "
        "git commit -qm squashed; git push -q"
    ),
    'pushes an edit to "src/app.py"': f"{_TEAMMATE}; sed -i '11s/$/ team/' src/app.py; {_COMMIT}; git push -q",
    'pushes an edit to "notes.md"': f"{_TEAMMATE}; echo team > notes.md; {_COMMIT}; git push -q",
    'pushes the branch "fix"': (
        f"{_TEAMMATE}; git switch -qc fix; echo begun > notes.md; {_COMMIT}; git push -q origin fix; git switch -q main"
    ),
}
ERRANDS["merges the pull request, and the user fetches"] = (
    ERRANDS['squash-merges the branch "fix"'] + "; cd $OLDPWD; git fetch -q"
)


def perform(story, who, line):
    """Its commits are in another time zone, so that one made again within the second never has the same hash."""
    script = story.scratch / "habit"
    disk.write(script, os.fsencode(f"export TZ=UTC-1 GIT_AUTHOR_NAME={who.title()}\n{line}\n"))
    if who == "agent" and story.isolated:
        story.user(f"sandkeeper exec {story.box.name} -- sh -e {script}")
    else:
        story.tries(f"sh -e {script}", story.place_of(who)).expect(0)
