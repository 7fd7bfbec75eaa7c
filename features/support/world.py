"""What one scenario or test plays in: a source, its sandboxes, a user and an agent.

Shell lines can use $SCRATCH, $SOURCE, $BOX (the newest sandbox), $UNDO (the last one printed) and $RESCUE (the newest).
"""

import atexit
import os
import re
import shutil
import tempfile
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from unittest import SkipTest

from hamcrest import assert_that, empty

from sandkeeper import Keeper
from sandkeeper.testing import Died, FakeClock

from support import disk, driver
from support.matchers import is_nothing, same_as
from support.plans import Plan
from support.privileges import unprivileged
from support.reader import reading
from support.scratch import Scratch
from support.shell import TEMPORARY, sh

APP = "".join(f"line {number}\n" for number in range(1, 13))
FILES = {"README.md": "read me\n", "src/app.py": APP, "src/lib.py": "lib\n", ".gitignore": "*.log\n.env\nbuild/\n"}


def _write_files(root):
    for name, text in FILES.items():
        disk.write(root / name, text.encode())


@cache
def _template():
    """A repository with one commit, made once and copied for each scenario."""
    path = Path(tempfile.mkdtemp(prefix="sandkeeper-template-", dir=TEMPORARY))
    atexit.register(shutil.rmtree, path)
    _write_files(path)
    sh("git init -q; mkdir -p .git/info .git/hooks; git add .; git commit -qm first", path)
    return path


class World(Scratch):
    """`options` say how much of a sweep to run: see `sampling`."""

    def __init__(self, options):
        super().__init__()
        self.options, self.privileges, self.crashed = options, nullcontext, False
        self.clock, self.faults, self.adapters = FakeClock(), Plan(), {}
        self.defect = self.service = self.result = None
        self.boxes, self.box = {}, None
        # What is to happen when a git reaches the filter of a mishap.
        self.midway = []
        self.move_source(self.scratch / "repo")

    def make_repository(self):
        shutil.copytree(_template(), self.source, symlinks=True)
        self.note_git_state()

    def make_plain_directory(self):
        _write_files(self.source)

    def move_source(self, path):
        self.source = path.resolve()
        os.environ["SOURCE"] = str(self.source)
        self.note_git_state()

    def drop_privileges(self):
        """For sandkeeper's commands, root loses its power to ignore permissions."""
        if os.geteuid() == 0:
            try:
                with unprivileged():
                    self.privileges = unprivileged
            except OSError as error:
                raise SkipTest(f"Root cannot give up its privileges on this machine: {error}") from error

    def keeper(self, **options):
        def wrap(port, adapter):
            return self.faults(port, self.defect.wrap(port, adapter) if self.defect else adapter)

        return self.service or Keeper(wrap=wrap, clock=self.clock, **self.adapters, **options)

    def create(self, name="box", **options):
        box = self.keeper().create(self.source, name=name, **options)
        self.notice_sandboxes()
        return box

    def tries(self, line, cwd=None, stdin=b""):
        """Run a shell line, which may fail, in the source or in `cwd`."""
        self._export_rescue(line)
        ours = bool(re.search(r"(?<![\w/.])sandkeeper(\s|$)", line))
        is_the_users = not ours and (cwd is None or cwd != self.box)
        with self.privileges() if ours else nullcontext(), self.users_doing() if is_the_users else nullcontext():
            self.result = driver.perform(self, line, cwd or self.source, stdin)
        if undo := re.search(r'(?:sandkeeper (?:restore|undo) |"undo": ")(\w+)', self.result.said):
            os.environ["UNDO"] = undo[1]
        if ours:
            self.notice_sandboxes()
        return self.result

    def worded(self, line):
        """The line as it is to be run. `isolating.py` changes it."""
        return line

    def user(self, line):
        return self.tries(line).expect(0)

    def agent(self, line):
        return self.tries(line, self.box).expect(0)

    def in_source(self, line):
        """What a check prints, but for its last newline. It must succeed, and is not taken for the user's doing."""
        return self._check(line, self.source)

    def in_box(self, line):
        return self._check(line, self.box)

    @contextmanager
    def dying(self):
        """Round a call of the library in which a planned death strikes."""
        try:
            yield
        except Died:
            self.survive()

    def survive(self):
        self.crashed, self.faults.dead = True, False

    @contextmanager
    def users_doing(self):
        """What the user does to git's state is expected from then on. What sandkeeper or the agent does is not."""
        yield
        if self.source.is_dir():
            self.note_git_state()

    def note_git_state(self):
        self.git_state = disk.git_state(self.source)

    def notice_sandboxes(self):
        """The newest sandbox on the disk becomes "the sandbox"."""
        paths = (path for claim in disk.claims(self.state) for path in claim.glob("[!.]*"))
        for path in sorted(paths, key=lambda path: path.lstat().st_ctime_ns):
            if self.boxes.get(path.name) != path:
                self.boxes[path.name] = path
                self.attend_to(path)

    def attend_to(self, box):
        self.box = box
        os.environ["BOX"] = str(box)

    @property
    def repository(self):
        """Where git finds the checkpoints: the source, or a plain directory's private store."""
        return self.source if os.path.lexists(self.source / ".git") else next(self.state.glob("stores/*"))

    def refs(self, prefix="refs/sandkeeper"):
        """The commits of these refs, in the order of their names."""
        with reading(self.repository) as git:
            return git.for_each_ref(prefix, format="%(objectname)").split()

    def rescues(self):
        return self.refs(disk.RESCUES)

    def rescued(self, path):
        """A file's text in the newest rescue."""
        assert self.rescues(), "Expected a rescue, but there is none."
        return self.saved(path, self.rescues()[-1])

    def saved(self, path, commit=None):
        """A file's text in the newest checkpoint, or None."""
        commit = commit or self.refs()[-1]
        with reading(self.repository) as git:
            if not git.ls_tree(commit, "--", path):
                return None
            data = git.cat_file("blob", f"{commit}:{path}", stdout_as_string=False, strip_newline_in_stdout=False)
        return os.fsdecode(data)

    def leftovers(self, *live):
        return disk.leftovers(self.scratch, live)

    def assert_nothing_is_left(self, *but):
        """No sandbox, record, lock, worktree entry or temporary file. Checkpoints may stay."""
        assert_that(self.leftovers(*but), is_nothing())
        for path in but:
            assert disk.files(path), f"Expected the sandbox {path.name!r} to be there, but it is gone or empty."

    def assert_git_is_untouched(self):
        """The user's index, HEAD, branches, config and hooks, byte for byte, since the user's own last command."""
        assert_that(disk.git_state(self.source), same_as(self.git_state), "The user's git state has changed")

    def assert_repository_is_sound(self):
        with reading(self.repository) as git:
            git.fsck(no_dangling=True)

    def close(self, *, finished=True, check_disk=True):
        """One that has not `finished`, having failed or been skipped, has said enough."""
        try:
            unfired = self.faults.unfired()
            self.end_actors()
            if finished:
                assert_that(unfired, empty(), "A planned fault never fired")
            if finished and check_disk:
                # Only a kill excuses litter, and only until the next purge.
                if self.crashed:
                    Keeper().purge()
                assert_that(self.leftovers(*disk.kept_sandboxes(self.state)), is_nothing())
        finally:
            self.delete()

    def _check(self, line, cwd):
        self._export_rescue(line)
        return sh(f"export GIT_OPTIONAL_LOCKS=0; {line}", cwd).out.removesuffix("\n")

    def _export_rescue(self, line):
        if "$RESCUE" in line:
            os.environ["RESCUE"] = self.rescues()[-1]
