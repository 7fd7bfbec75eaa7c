"""What a user asks for, once it has been checked: a new sandbox, a land or a sync."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sandkeeper.checkpoints.checkpoint import Checkpoint
from sandkeeper.domain.errors import UsageError
from sandkeeper.domain.sandbox import MAX_NAME, SandboxOptions, SandboxRecord, is_name
from sandkeeper.domain.workspace import OpenWorkspace


@dataclass(frozen=True)
class CreateRequest:
    """A request that has been checked. Nothing exists yet. A `bare` sandbox gets no ignored files and no setup.

    A submodule whose commit the source lacks may come from the `lender`.
    """

    record: SandboxRecord
    source: OpenWorkspace
    options: SandboxOptions
    checkpoint: Checkpoint | None
    dirty: bool
    bare: bool = False
    lender: OpenWorkspace | None = None

    @property
    def staged(self) -> str | None:
        return self.checkpoint.staged if self.checkpoint else None


@dataclass(frozen=True)
class LandRequest:
    """The options of `land`."""

    message: str | None = None
    squash: bool = False
    branch: str | None = None
    check: str | Sequence[str] | None = None
    verify: bool = True
    dry_run: bool = False
    isolate: bool = False
    cwd: Path = Path()
    same_branch: bool = False

    def __post_init__(self) -> None:
        if self.message is not None and (not self.message.strip() or "\0" in self.message):
            raise UsageError("A commit's message must have some text.", "Give one, or leave it out for the default.")
        if self.check is not None and not "".join(self.check).strip():
            raise UsageError("The check is empty.", "Give a command, such as: --check 'make test'")
        if self.cwd.is_absolute() or ".." in self.cwd.parts or "\0" in str(self.cwd):
            raise UsageError(f"The check cannot start in {str(self.cwd)!r}.", "Give a folder relative to the root.")
        check_options({"branch": self.branch})


@dataclass(frozen=True)
class SyncRequest:
    """The options of `sync`."""

    dry_run: bool = False
    merge: bool = False
    target: str | None = None

    def __post_init__(self) -> None:
        check_options({"target": self.target})


def check_options(options: SandboxOptions) -> None:
    if unknown := options.keys() - SandboxOptions.__annotations__.keys():
        known = ", ".join(SandboxOptions.__annotations__)
        raise UsageError(f"There is no sandbox option {min(unknown)!r}.", f"Use one of: {known}.")
    name = options.get("name")
    if name is not None and not (is_name(name) and len(name.encode()) < 200):
        raise UsageError(
            f"{name[: MAX_NAME + 1]!r} cannot be a sandbox's name.",
            f"Use up to {MAX_NAME} letters, digits and '_.+-', starting with a letter or a digit.",
        )
    named = [("revision", options.get("from_")), ("branch", options.get("branch"))]
    named += [("branch", options.get("checkout")), ("target", options.get("target"))]
    for what, value in named:
        if value is not None and not re.fullmatch(r"[^-\0\n][^\0\n]{0,999}", value):
            raise UsageError(f"{value[:80]!r} cannot be a {what}.", "Give one line that does not start with '-'.")
    if options.get("checkout") and any(options.get(other) for other in ("from_", "branch", "dirty", "copy")):
        raise UsageError(
            "--checkout cannot go with --from, --branch, --dirty or --copy.",
            "--checkout starts from the branch as it is. Leave out the other option.",
        )
    if options.get("from_") is not None and (options.get("dirty") or options.get("copy")):
        raise UsageError(
            "--from cannot go with --dirty or --copy.",
            "--dirty and --copy start from your files as they are now. Leave them out, or leave out --from.",
        )
