"""A read-only copy of the checkout, in which cases run confined: a mutant of this product may delete anything."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import threading
from collections import defaultdict
from dataclasses import dataclass

GIB = 1 << 30


@dataclass
class Run:
    """`code` is None when the wall clock ran out, which says nothing on a busy machine."""

    code: int | None
    cases: dict
    output: str

    @property
    def culprit(self):
        return next((case for case, row in self.cases.items() if row["outcome"] in ("failed", "started")), None)


class Harness:
    def __init__(self, checkout, work):
        self.work, self.copy, self.scratch = work, work / "copy", work / "tmp"
        unwanted = shutil.ignore_patterns(".venv*", ".*_cache", "__pycache__", "build", "dist", "mutation-*")
        shutil.copytree(checkout, self.copy, symlinks=True, ignore=unwanted)
        compileall.compile_dir(self.copy, quiet=2)
        self.scratch.mkdir()

    def run(self, mode, cases, seconds, mutant=None):
        """`seconds` is the processor time that the cases should take. A mutant is mounted over its file."""
        report = self.work / f"report-{threading.get_ident()}"
        report.write_text("")
        mounts = ["--ro-bind", self.copy, self.copy, "--bind", report, report]
        mounts += ["--dev-bind-try", "/dev/fuse", "/dev/fuse"]
        if mutant:
            planted = self.work / f"mutant-{threading.get_ident()}"
            planted.write_text(mutant.source)
            mounts += ["--ro-bind", planted, self.copy / mutant.file]
        command = [
            *("bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", *mounts),
            *("--size", str(2 * GIB), "--tmpfs", self.scratch, "--dir", self.scratch / "home", "--chdir", self.copy),
            *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--new-session", "--die-with-parent"),
            *("prlimit", f"--as={4 * GIB}", f"--cpu={int(15 + 3 * seconds)}", "--core=0"),
            *(sys.executable, "tests/mutation/cases.py", report, mode, *cases),
        ]
        env = {name: value for name, value in os.environ.items() if name in ("PATH", "LANG", "LD_LIBRARY_PATH")} | {
            "HOME": self.scratch / "home",
            "TMPDIR": self.scratch,
            "SANDKEEPER_HOME": self.scratch / "state",
            "HYPOTHESIS_STORAGE_DIRECTORY": self.scratch / "hypothesis",
            "PYTHONPATH": self.copy / "src",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        try:
            ended = subprocess.run(command, env=env, timeout=60 + 5 * seconds, **options)
            code, output = ended.returncode, ended.stdout
        except subprocess.TimeoutExpired as error:
            code, output = None, error.stdout or b""
        rows = defaultdict(dict)
        for row in map(json.loads, report.read_text().splitlines()):
            rows[row.pop("case")] |= row
        return Run(code, rows, output.decode(errors="replace"))
