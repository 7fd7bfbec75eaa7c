"""Reading a sandbox or a rescue as something that holds work."""

from dataclasses import replace

from sandkeeper.checkpoints.checkpoint import Checkpoint, CheckpointKind, Snapshot, is_under
from sandkeeper.checkpoints.merging import Seen
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.errors import NotFoundError, RefusedError
from sandkeeper.domain.sandbox import SandboxRecord
from sandkeeper.domain.workspace import OpenWorkspace
from sandkeeper.work.baseline import Anchor, Mark, undone
from sandkeeper.work.work import WorkHolder


def read_sandbox(
    operation: Operation, record: SandboxRecord, box: OpenWorkspace, snapshot: Snapshot | None = None
) -> WorkHolder:
    """Read a sandbox's marks, and capture its files unless they are given."""
    operation = operation.at(box)
    box = operation.workspace
    start, _ = operation.refs.start(box)
    marks, taken_back = _read_marks(operation)
    if not start:
        raise NotFoundError("The ref that records the sandbox's start was deleted.", "Copy its changes by hand.")
    snapshot = snapshot or operation.capture(operation.last_saved())
    if marks and snapshot.ignored:
        # What a mark has stays in view too, even if it has since been ignored.
        trees = [operation.saved(each.commit).tree for each in (start, marks[0])]
        paths = {path for tree in trees for path in operation.changed_paths(tree, snapshot.tree)}
        if any(is_under(path, snapshot.ignored) for path in paths):
            snapshot = operation.including(operation.transaction.snapshot(box, snapshot), paths)
    has_index = not box.location.plain and operation.exists(".")
    return WorkHolder(
        name=record.name,
        id=record.id,
        workspace=box,
        head=box.head,
        files=snapshot,
        seen=operation.merging.as_seen(box, snapshot) if has_index else _as_captured(operation, snapshot, box.head),
        start=Anchor(start.commit, start.head, start.head),
        marks=marks,
        undone=taken_back,
        record=record,
        unresolved={path for mark in marks for path in mark.unresolved},
    )


def read_rescue(operation: Operation, rescue: Checkpoint) -> WorkHolder:
    source = operation.workspace
    snapshot = operation.saved(rescue.commit)
    marks = [mark for mark in operation.refs.rescue_marks(source) if mark.sandbox == rescue.commit]
    if rescue.kind is CheckpointKind.RESCUE and rescue.after:
        marks += filter(None, [operation.refs.read(source, rescue.after)])
    if rescue.previous and rescue.foundation is not None:
        anchor = Anchor(rescue.previous, rescue.head, rescue.foundation or None, basis=rescue.foundation)
    else:
        anchor = _infer_anchor(operation, rescue, snapshot)
    name = rescue.sandbox or rescue.commit[:12]
    seen = _as_captured(operation, snapshot, rescue.head)
    if rescue.kind is CheckpointKind.RESCUE and rescue.tip:
        seen = Seen(operation.commits.tree_of(rescue.tip))
    return WorkHolder(
        name, rescue.commit, source, rescue.head, snapshot, seen, anchor, marks, unresolved=rescue.unresolved
    )


def add_mark(operation: Operation, note: Checkpoint, *, before: str, after: str) -> None:
    """List a mark, whose baseline moves from one tree to another."""
    refs = operation.refs
    marks = refs.rescue_marks(operation.workspace) if note.sandbox else refs.marks(operation.workspace)
    operation.publish(operation.commit(Snapshot(after), Snapshot(before), note), next(iter(marks), None))


def _as_captured(operation: Operation, snapshot: Snapshot, head: str | None) -> Seen:
    return Seen(operation.merging.as_committed(snapshot.tree, head))


def _read_marks(operation: Operation) -> tuple[list[Checkpoint], set[str]]:
    """Give a sandbox's marks, and those of its own operations that were taken back."""
    listed = operation.refs.marks(operation.workspace)
    log = operation.refs.log(operation.workspace) if any(mark.label == Mark.SYNCED for mark in listed) else []
    taken_back = undone(log)
    # A sync has left no trace if HEAD is back where it was too, or never moved.
    heads = {entry.commit: entry.head for entry in log}
    rewound = {entry.undoes for entry in log if entry.undoes and (entry.tip or entry.head == heads.get(entry.undoes))}
    void = taken_back & {entry.operation for entry in log if entry.commit in rewound}
    marks: list[Checkpoint] = []
    follows_undone = False
    for mark in reversed([mark for mark in listed if mark.operation not in void]):
        if mark.label != Mark.SYNCED:
            marks.append(mark)
            continue
        is_undone = mark.operation in taken_back
        if mark.after and not (is_undone and follows_undone):
            marks += _parted(operation, mark, is_undone)
        else:
            marks.append(mark)
        follows_undone = is_undone
    return marks[::-1], taken_back


def _parted(operation: Operation, sync: Checkpoint, is_undone: bool) -> tuple[Checkpoint, Checkpoint]:
    """Tell a sync from the work that the source's files had already. One ref notes both, so no kill can part them."""
    applied = replace(sync, label=Mark.PARTLY_APPLIED, commits=(), unresolved=(), after=None)
    if not is_undone:
        return sync, replace(applied, commit=str(sync.after), previous=sync.commit)
    # The baseline from before the sync has the applied work in it too.
    unlanded = operation.merging.merge_preferring_theirs(
        *map(operation.commits.tree_of, (sync.after, sync.previous, sync.commit))
    )
    before = operation.transaction.commit(Snapshot(unlanded))
    applied = replace(applied, commit=str(sync.previous), previous=before, operation=None)
    return replace(sync, previous=before), applied


def _infer_anchor(operation: Operation, rescue: Checkpoint, snapshot: Snapshot) -> Anchor:
    """Find the baseline of a checkpoint, or of a rescue from the first release, which did not note it."""
    commits = operation.commits
    source = operation.workspace
    is_rescue = rescue.kind is CheckpointKind.RESCUE
    fork = next(iter(commits.bases(rescue.head, source.head)), None)
    first = rescue.previous if is_rescue else operation.refs.first_files(source, rescue)
    if first and not rescue.head:
        return Anchor(first, None, None)
    if first:
        start = operation.merging.as_committed(operation.saved(first).tree, rescue.head)
        if same := commits.with_tree(start, rescue.head, source.head):
            return Anchor(first, same, same)
        # It does not matter why the start differs from the fork, if the agent touched none of those files.
        given = operation.changed_paths(commits.tree_of(fork), start)
        touched = operation.changed_paths(start, operation.merging.as_committed(snapshot.tree, rescue.head))
        if not given & touched:
            return Anchor(first, fork, fork)
    if not is_rescue:
        # As for a stash, its work is all that differs from the commit that it shares with the source.
        return Anchor(commits.temporary_commit(commits.tree_of(fork)), fork, fork)
    short = rescue.commit[:12]
    raise RefusedError(
        "That rescue does not record where its sandbox started, so sandkeeper cannot tell which changes are work.",
        f"See `git show --first-parent {short}`, and take files from it: sandkeeper restore {short} -- PATH",
    )
