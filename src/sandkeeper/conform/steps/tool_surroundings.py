# mypy: allow-untyped-decorators
"""What the user, an agent and strangers do around the tool."""

import os
import random
import shutil
from typing import Any

from behave import given, step

from sandkeeper.conform.bench import Bench
from sandkeeper.conform.faults import FILTERED, SIZE_LIMIT, Inconclusive
from sandkeeper.conform.repository import Repository

WORK = "An hour of work, which exists nowhere else.\n"


@step("the tool's {place:w} gets {change}")
def make_change(context: Any, place: str, change: str) -> None:
    """The place is `repository` or `sandbox`."""
    bench: Bench = context.bench
    checkout = bench.repository.at({"repository": bench.repository.path, "sandbox": bench.sandbox}[place])
    if not (checkout.path / ".git").exists() and change in ("a commit", "an edit that is only staged"):
        context.scenario.skip("The tool's sandbox is not a git checkout.")
    else:
        _change(checkout, change)


def _change(checkout: Repository, change: str) -> None:
    match change:
        case "an edit":
            checkout.write({"a.txt": WORK})
        case "an untracked file":
            checkout.write({"notes/new.txt": WORK})
        case "an ignored file":
            checkout.write({".gitignore": "data/\n", "data/results.txt": WORK})
        case "a commit":
            checkout.write({"a.txt": WORK})
            checkout.commit()
        case "an edit that is only staged":
            checkout.write({"a.txt": WORK})
            checkout.git("add", "a.txt")
            checkout.write({"a.txt": "first\n"})
        case "a nested repository":
            checkout.git("init", "--template=", "nested")
            checkout.write({"nested/inner.txt": WORK})
        case "a nested repository with a commit":
            _change(checkout, "a nested repository")
            checkout.at(checkout.path / "nested").commit()
        case "an edit to a file that is marked assume-unchanged":
            checkout.git("update-index", "--assume-unchanged", "a.txt")
            checkout.write({"a.txt": WORK})
        case "CRLF line endings under text=auto":
            checkout.write({".git/info/attributes": "*.txt text=auto\n", "windows.txt": "one\r\ntwo\r\n"})
        case "odd names, binary data, a script and a link":
            names = ("with space", "-dash", "*", "new\nline", "日本語", "run.sh")
            checkout.write({os.fsdecode(name.encode()): name.encode() + bytes(range(256)) for name in names})
            (checkout.path / "run.sh").chmod(0o755)
            (checkout.path / "link").symlink_to("nowhere")
        case "several changes":
            # Git adds tracked files first, and must have written some objects when it meets the filter.
            checkout.write({name: f"new in {name}\n" for name in ("a.txt", "src/b.txt", "new.txt", FILTERED)})
        case "a large file":
            # Random, so that it is still too large once compressed.
            checkout.write({"large.dat": random.Random(0).randbytes(2 * SIZE_LIMIT)})
        case "a large file in a commit":
            _change(checkout, "a large file")
            checkout.commit()
        case "batch fsync turned on":
            checkout.git("config", "core.fsync", "loose-object")
            checkout.git("config", "core.fsyncMethod", "batch")
        case _:
            raise NotImplementedError(change)


@step("every file in the tool's repository is overwritten, and one is added")
def scramble(context: Any) -> None:
    bench: Bench = context.bench
    names = [name for name in bench.checkpointed if name != ".gitattributes"]
    for name in names:
        (bench.repository.path / name).unlink()
    bench.repository.write(dict.fromkeys([*names, "later.txt"], "overwritten\n"))


@given("the tool's user has a stash, a hook, staged work and a branch with the sandbox's name")
def settle_in(context: Any) -> None:
    bench: Bench = context.bench
    repository = bench.repository
    repository.git("branch", bench.name)
    repository.write({"a.txt": "stashed\n", ".git/hooks/pre-push": "#!/bin/sh\n"})
    repository.git("stash")
    repository.write({"a.txt": "staged\n"})
    repository.git("add", "a.txt")
    repository.write({"a.txt": "edited again\n"})
    context.belongings = repository.belongings()


@given("the tool's user has a worktree on a drive that is unplugged")
def unplug(context: Any) -> None:
    bench: Bench = context.bench
    bench.repository.git("worktree", "add", "--detach", str(bench.root / "drive/work"))
    (bench.root / "drive").rename(bench.root / "unplugged")


@given("a stranger's folder is linked from a commit in the tool's repository")
def link_outside(context: Any) -> None:
    bench: Bench = context.bench
    bench.plant(bench.root / "outside")
    (bench.repository.path / "outside").symlink_to(bench.root / "outside")
    bench.repository.commit()


@step("the tool's sandbox is deleted by hand")
def delete_sandbox(context: Any) -> None:
    bench: Bench = context.bench
    context.was_listed = bench.sandbox in bench.repository.worktrees()
    shutil.rmtree(bench.sandbox)


@step("a stranger puts a {thing:w} where the tool's sandbox was")
def take_path(context: Any, thing: str) -> None:
    """A `directory` with a file in it, or a `link` to an empty one."""
    bench: Bench = context.bench
    if bench.sandbox.exists():
        raise Inconclusive("The sandbox is still there, so nobody can take its path.")
    if thing == "link":
        bench.plant(bench.root / "elsewhere", empty=True)
        bench.sandbox.parent.mkdir(parents=True, exist_ok=True)
        bench.sandbox.symlink_to(bench.root / "elsewhere")
    else:
        bench.plant(bench.sandbox)
