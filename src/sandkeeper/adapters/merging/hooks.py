"""The user's commit hooks, run on a commit that is about to land.

`git commit` is not used, because it writes objects in public and takes a lock that the whole repository shares.
"""

import os
from dataclasses import replace

from sandkeeper.adapters.git.hooks import hooks_of
from sandkeeper.adapters.merging.commits import person_variables
from sandkeeper.checkpoints.merging import Commit
from sandkeeper.domain.errors import CheckError
from sandkeeper.domain.parts import part
from sandkeeper.domain.workspace import OpenWorkspace, to_bytes, to_text
from sandkeeper.ports import Disk, Processes
from sandkeeper.work.needs import Scratch

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
_MEND = "Nothing was changed. Fix the work or the message (-m), or skip the hooks with --no-verify."


@part
class GitCommitHooks:
    disk: Disk
    processes: Processes

    def exist(self, source: OpenWorkspace) -> bool:
        configured = any(key.startswith("hook.") and key.endswith(".event") for key in source.config)
        return configured or any(os.access(hooks_of(source) / name, os.X_OK) for name in _HOOKS)

    def run(self, scratch: Scratch, draft: Commit) -> Commit:
        location = scratch.workspace.location
        self.disk.write(file := location.git_dir / "COMMIT_EDITMSG", to_bytes(draft.message))
        env = {**scratch.variables, **person_variables("AUTHOR", draft.author), "GIT_EDITOR": ":"}
        for name, arguments in zip(_HOOKS, ([], [str(file), "message"], [str(file)]), strict=True):
            command = ["git", "-c", f"core.hooksPath={scratch.hooks()}", "hook", "run", "--ignore-missing", name]
            result = self.processes.run(
                [*command, "--", *arguments],
                cwd=location.root,
                env=env,
                leases=scratch.workspace.leases,
                input=b"",
                capture_output=True,
                text=True,
            )
            if result.returncode:
                raise CheckError(f"The {name} hook refused {draft.subject!r}.", _MEND, result.stdout + result.stderr)
        if not (message := to_text(file.read_bytes())).strip() and draft.message.strip():
            raise CheckError(f"The hooks left an empty message for {draft.subject!r}.", _MEND, "")
        return replace(draft, tree=scratch.staged(draft.tree), message=message)
