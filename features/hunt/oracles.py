"""What must hold after every command. Each oracle is a `Then` step, and raises an `AssertionError`."""

import hashlib
import re

from hamcrest import assert_that, empty

from hunt import moves, truth
from support import disk
from support.aftermath import blob
from support.matchers import same_as
from support.shell import git


def _state(scene):
    """Everything that a user would notice, by name."""
    state = {}
    for place, view in zip(("source", "sandbox"), scene, strict=True):
        if view:
            state |= {f"the {place}'s HEAD": view.head, f"the {place}'s index": view.index}
            state |= {f"the {place}'s {path}": value for path, value in view.files.items()}
    return state


def does_not_crash(witness, _):
    act = witness.last
    assert "Traceback" not in act.result.said and act.code in (0, 1, 2, 3, 4, 125), act.result.said
    if act.verb not in ("land", "run"):
        assert act.before.source[:2] == act.after.source[:2], "The user's HEAD or index has changed"


def nothing_is_lost(witness, told):
    act, story = witness.last, witness.story
    on_disk = {data for view in filter(None, act.after) for _, data in view.files.values()}
    gone = {}
    for view, now in zip(act.before, act.after, strict=True):
        for path, (_, data) in view.files.items() if view else ():
            top = path.partition("/")[0]
            # Only a removal may drop what git ignores, and one that was stopped has had no chance to name it.
            is_dropped = not now and (path, 0) not in witness.twin.parts(view.tree)
            is_excused = is_dropped and (top in act.result.said or act.is_retried or top in ("lib", "vendor"))
            is_excused = is_excused or (is_dropped and is_as_given(witness, path, data))
            is_excused = is_excused or (not now and path in moves.SHARED_NAMES and _was_merged(data, act.after.source))
            assert now or not path.endswith("nested/own"), f"A repository's only copy was deleted, with {path}"
            if data not in on_disk and not is_excused:
                gone[path] = data
    is_in_use = witness.writer or witness.companion
    assert not (is_in_use and act.before.box and not act.after.box), "The sandbox was removed under a process"
    if not gone and not witness.saved:
        return
    kept = witness.objects("--branches", *(each.commit for each in story.keeper().log(story.source)))
    if (remote := story.scratch / "remote").exists():
        # An isolated sandbox may have fetched what the source has not.
        witness.committed |= set(git(remote, "rev-list", "--objects", "--no-object-names", "--branches").split())
    stored = {path.name for path in story.scratch.glob("*/.git/lfs/objects/*/*/*")}
    stored |= {hashlib.sha256(path.read_bytes()).hexdigest() for path in story.state.glob("private/*")}
    for path, data in gone.items():
        forms = {blob(data), blob(data.replace(b"\r\n", b"\n"))}
        is_safe = forms & (kept | witness.committed) or hashlib.sha256(data).hexdigest() in stored
        is_safe = is_safe or forms & witness.objects("--glob=refs/stash*") or "set aside" in act.result.said
        assert is_safe, f"{path} held {data!r}, which is now nowhere. It said:\n{act.result.said}"
        witness.saved |= forms & kept
    witness.saved -= witness.committed | witness.objects("--branches")
    assert_that(witness.saved - kept, empty(), "What a checkpoint had saved has since gone")


def _was_merged(data, source):
    """Whether the source has each line that anybody has written in this version of the shared file."""
    theirs = [line for path in moves.SHARED_NAMES for line in source.files.get(path, ("", b""))[1].splitlines()]
    return all(line in theirs for line in data.splitlines() if not line.startswith(b"line "))


def is_as_given(witness, path, data):
    """Whether the source had this version, and has only changed the file since."""
    versions = [act.before.source.files.get(path) for act in witness.acts]
    return bool(versions[-1]) and any(version and version[1] == data for version in versions)


def refusal_changes_nothing(witness, _):
    act = witness.last
    refused = act.code in (2, 3) or (act.code == 4 and act.verb != "sync")
    if refused and act.is_judged and not act.is_retried:
        assert_that(_state(act.after), same_as(_state(act.before)), f"It exited with {act.code}")


def dry_run_foretells(witness, _):
    if preview := (act := witness.last).preview:
        assert_that(_state(preview.after), same_as(_state(preview.before)), "The dry run changed something")
        told, done = (
            (each.code, re.findall(r"^(?:added|modified|deleted|conflict:) .*", each.result.said, re.MULTILINE))
            for each in (preview, act)
        )
        assert told == done, f"The dry run gave {told}, and the real one {done}"


def undo_takes_it_back(witness, _):
    if (act := witness.last).is_undone:
        before, after = _state(act.before), _state(act.after)
        # As under git, a file that has once been written outside a sparse checkout stays on the disk.
        written = [key for key in after.keys() - before.keys() if key.endswith("far/f") and after[key][1] == b"f\n"]
        assert_that(after, same_as(before | {key: after[key] for key in written}), "After the undo")


def land_leaves_no_work(witness, _):
    """This holds however tangled the story is. What a land cannot bring, it names."""
    act, story = witness.last, witness.story
    is_whole_land = act.verb == "land" and act.is_real and not act.code and "--branch" not in act.line
    # A land with nothing to do must not change what counts as work.
    if is_whole_land and act.after.box and not act.target and "Nothing to" not in act.result.said:
        left = story.keeper().status("box", story.source)[0].changes
        assert_that([each for each in left if each.path not in act.result.err], empty(), "It is still work")


def _by_line(files):
    lines = files.get(moves.SHARED_FILE, ("", b""))[1].splitlines()
    rest = {path: value for path, value in files.items() if path != moves.SHARED_FILE}
    return rest | {f"line {number} of {moves.SHARED_FILE}": line for number, line in enumerate(lines, 1)}


def undo_takes_the_last_turn(witness, told):
    act, turns = witness.last, []
    if act.line != "sandkeeper undo" or act.code or not act.is_judged or moves.doubt_of(told) >= moves.CROSSES:
        return
    # What an undo does after one that stopped is not laid down.
    if any(each.verb == "undo" and each.code for each in witness.acts):
        return
    for number, earlier in enumerate(witness.acts):
        turns += [turn for turn in witness.turns if turn[0] == number]
        # An undo that has named all that it must leave has dealt with that turn.
        has_dealt = earlier.before != earlier.after or "warning: skipped" in earlier.result.said
        if earlier is not act and earlier.line == act.line and has_dealt:
            turns = turns[:-1]
    start, end = map(_by_line, turns[-1][1:]) if turns else ({}, {})
    wanted, found = _by_line(act.before.source.files), _by_line(act.after.source.files)
    for key in {key for key in {*start, *end} if start.get(key) != end.get(key)}:
        # It may leave what it cannot take back, if it says so. An earlier undo may have had to.
        is_named = any(key.partition("/")[0] in line for line in act.result.err.splitlines())
        was_moved = key not in end and any(found.get(each) == start[key] for each in end.keys() - start.keys())
        value = found.get(key) if is_named or was_moved or wanted.get(key) != end.get(key) else start.get(key)
        wanted = {**wanted, key: value} if value else {each: wanted[each] for each in wanted if each != key}
    assert_that(found, same_as(wanted), f"It said:\n{act.result.said}")


def restore_gives_the_files(witness, _):
    if (act := witness.last).line == "sandkeeper restore saved" and act.is_judged and not act.code:
        then = [each.before.source for each in witness.acts if each.verb == "checkpoint"][-1]
        wanted = {path: value for path, value in then.files.items() if (path, 0) in witness.twin.parts(then.tree)}
        assert_that({path: act.after.source.files.get(path) for path in wanted}, same_as(wanted))


def _ending(witness):
    """How things stand, without the hashes of commits, which differ from one playing to the next."""
    state = {}
    for place, view in zip(("source", "sandbox"), witness.look(), strict=True):
        for name, tree in {"HEAD": view.head, "files": view.tree}.items() if view else ():
            parts = witness.twin.parts(tree).items()
            state |= {f"{key} in the {place}'s {name}": value for key, value in parts if value[:6] != "160000"}
    return {key: value for key, value in state.items() if ".gitmodules" not in key}


def _without_detours(witness, told):
    acts = iter(each for each in witness.acts if "--dry-run" not in each.line)
    for text in told:
        act = next(acts) if "`" in text or text.startswith("a kept") else None
        if act and " retries " in text:
            if act.is_retried and any("deleted by hand" in each for each in told):
                # The purge is no detour then: it rescues the sandbox.
                yield "the user tries `sandkeeper purge`"
            yield f"the user tries `{act.line}`"
        elif not (act and (act.is_undone or (act.verb in ("land", "apply") and "Nothing to" in act.result.said))):
            yield text


def detours_change_nothing(witness, told):
    """The story is played again, with no kill, and without what was undone or had nothing to do."""
    from hunt.playing import Unplayable, playing

    direct = list(_without_detours(witness, told))
    # A revert goes by the checkpoint before, which a detour may rightly have added.
    if direct == told or any("sandkeeper revert" in text for text in told):
        return
    found = _ending(witness)
    try:
        with playing(direct) as other:
            wanted = _ending(other.story.witness)
    except Unplayable:
        return
    assert_that(found, same_as(wanted), "Compared with the story that has no detours")


def one_purge_is_enough(witness, told):
    """It acts, so it comes last: every process ends, every time is up, and the user purges."""
    story = witness.story
    if witness.writer:
        witness.writer.kill_all()
    if witness.companion:
        witness.companion.let_finish()
    story.clock.advance("3000d")
    result = story.tries("sandkeeper purge")
    # A sandbox stays for work that no rescue can hold.
    staying = disk.kept_sandboxes(story.state) if re.search("repository at|submodule", " ".join(told)) else []
    assert_that(story.leftovers(*staying), empty(), f"It said:\n{result.said}")
    assert_that(story.keeper().scan().leftovers, empty())
    git(story.source, "fsck", "--no-dangling")


# Each oracle's wording, with the guarantee that it holds up.
AFTER_EACH = {
    "it has kept to its own business": (does_not_crash, "only_ours"),
    "nothing has been lost": (nothing_is_lost, "nothing_lost"),
    "any refusal has changed nothing": (refusal_changes_nothing, "all_or_nothing"),
    "any dry run foretold the real one": (dry_run_foretells, "honest"),
    "any undo has put everything back": (undo_takes_it_back, ""),
    "any success gives what plain git gives": (truth.agrees_with_git, "honest"),
    "any success has each line as its owner left it": (truth.agrees_with_the_owners, "honest"),
    "the user's index and files have followed the branch": (truth.files_follow_the_branch, "only_ours"),
    "any land has left no work behind": (land_leaves_no_work, "honest"),
    "any conflict is a real one": (truth.conflicts_are_real, ""),
    "no commit has been invented, copied or misattributed": (truth.commits_are_honest, "honest"),
    "it has named any submodule that it left behind": (truth.names_what_it_leaves, "honest"),
    "it has listed just the agent's work": (truth.lists_the_work, "honest"),
    "the sandbox's branch has kept its commits": (truth.branch_is_kept, "nothing_lost"),
    "just what was merged has been removed": (truth.removes_just_the_merged, "honest"),
    "any undo has taken back just the last turn": (undo_takes_the_last_turn, "honest"),
    "any restore has brought back the files": (restore_gives_the_files, ""),
}
# These are slow, or they act, so they are asked once, at the end of a history.
AT_THE_END = {
    "the story ends as it would without its detours": (detours_change_nothing, "recoverable"),
    "one purge leaves nothing behind in the end": (one_purge_is_enough, "recoverable"),
}
TABLE = AFTER_EACH | AT_THE_END
ORACLES = {wording: oracle for wording, (oracle, _) in TABLE.items()}
