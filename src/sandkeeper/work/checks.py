"""What must agree before work lands: the source's branch, the user's commit hooks, and the check."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from sandkeeper.checkpoints.merging import Commit
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.commands import Commands
from sandkeeper.domain.errors import CheckError, RefusedError
from sandkeeper.domain.interruption import log
from sandkeeper.domain.parts import part
from sandkeeper.work.needs import CommitHooks, Scratch
from sandkeeper.work.requests import LandRequest
from sandkeeper.work.scratch import Scratches
from sandkeeper.work.work import WorkHolder


@part
class LandChecks:
    hooks: CommitHooks
    commands: Commands
    scratches: Scratches

    def check_branch(self, holder: WorkHolder, branch: str, request: LandRequest) -> None:
        """Called first, when the work is to land on the source's own `branch`."""
        earlier = holder.record.source_branch if holder.record else None
        if earlier in (None, branch):
            return
        was_on = repr(earlier) if earlier else "no branch"
        message = f"The source was on {was_on} when the sandbox was made, and is now on {branch!r}."
        if request.same_branch:
            hint = (
                f"Nothing was changed. Switch to the branch that the work is for, then: sandkeeper land {holder.name}"
            )
            raise RefusedError(message, hint)
        log.warning("%s", message)

    def commit(
        self,
        operation: Operation,
        holder: WorkHolder,
        drafts: Sequence[Commit],
        request: LandRequest,
        *,
        onto: str | None,
        branch: str,
    ) -> list[Commit]:
        """Make the commits that `branch` is to gain, and check the result."""
        source = operation.workspace
        check = request.check or (source.settings.check if request.verify else None)
        with ExitStack() as stack:
            scratch = None
            if request.verify and not request.dry_run and self.hooks.exist(source):
                merged = operation.commits.temporary_commit(drafts[-1].tree, onto)
                scratch = stack.enter_context(self.scratches.open(operation, holder, merged, isolate=False))
            made = self._make(operation, drafts, scratch, onto=onto, branch=branch, sign=not request.dry_run)
            if not check:
                return made
            tip = made[-1].id
            # Clearing away what the hooks left would take with it what a setup made.
            if scratch and not request.isolate and not source.settings.setup:
                operation.transaction.publish()
                scratch.check_out(branch, tip, tip)
                scratch.clean()
            else:
                stack.close()
                scratch = stack.enter_context(self.scratches.open(operation, holder, tip, isolate=request.isolate))
            self._check(scratch, check, request.cwd)
        return made

    def _make(
        self,
        operation: Operation,
        drafts: Sequence[Commit],
        scratch: Scratch | None,
        *,
        onto: str | None,
        branch: str,
        sign: bool,
    ) -> list[Commit]:
        """Make the commits in the user's name. With a `scratch` the hooks run, and what one changes stays."""
        source = operation.workspace
        made: list[Commit] = []

        def tip() -> str | None:
            return made[-1].id if made else onto

        for earlier, draft in zip((None, *drafts), drafts, strict=False):
            if scratch:
                if earlier:
                    # A file that this commit changes is the agent's again, and the hooks see it afresh.
                    own = operation.changed_paths(earlier.tree, draft.tree)
                    draft = replace(draft, tree=operation.merging.with_paths_from(made[-1].tree, draft.tree, own))
                operation.transaction.publish()
                scratch.check_out(branch, tip(), draft.tree)
                draft = self.hooks.run(scratch, draft)
            draft = replace(draft, committer=())
            id = operation.commits.make(draft, tip(), signed_as=source if sign else None)
            made.append(replace(draft, id=id))
        return made

    def _check(self, scratch: Scratch, check: str | Sequence[str], cwd: Path) -> None:
        scratch.check_fit_for(check if isinstance(check, str) else " ".join(check), cwd)
        command = ["/bin/sh", "-c", f"exec 2>&1\n{check}"] if isinstance(check, str) else check
        result = self.commands.run(
            scratch.record, command, cwd, scratch.variables, input=b"", capture_output=True, text=True
        )
        if result.returncode:
            hint = "Nothing was changed. To fix it in the sandbox, run `sync`, which brings the merged result there."
            message = f"The check ended with status {result.returncode} on the merged result."
            raise CheckError(message, hint, result.stdout + result.stderr)
