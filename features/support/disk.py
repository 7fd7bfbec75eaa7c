"""Looking at the disk directly. Nothing here shares code with the product."""

import json
import os
import re
import stat
from pathlib import Path

from support.shell import git

RESCUES = "refs/sandkeeper/*/rescue-*"


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def files(root):
    """Each file's bytes and executable bit, and each link's target, outside any `.git`."""
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in (*folders, *names) if name != ".git"):
            mode, name = path.lstat().st_mode, str(path.relative_to(root))
            if stat.S_ISLNK(mode):
                found[name] = ("link", os.fsencode(os.readlink(path)))
            elif stat.S_ISREG(mode):
                found[name] = ("executable" if mode & 0o100 else "file", path.read_bytes())
    return found


def everything(root):
    """Every path's stamps, so that any change at all shows."""
    paths = [Path(folder, name) for folder, folders, names in os.walk(root) for name in (*folders, *names)]
    return {str(path): (path.lstat().st_ino, path.lstat().st_ctime_ns) for path in paths}


def git_state(root):
    """The bytes of the index, HEAD, config and hooks, and where every ref but ours points."""
    if not os.path.lexists(root / ".git"):
        return {}
    own = common = root / ".git"
    if not own.is_dir():
        where = git(root, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
        own, common = map(Path, where.split("\n"))
    paths = [own / "index", own / "HEAD", *own.glob("sharedindex.*"), common / "config", *common.glob("hooks/*")]
    refs = git(root, "for-each-ref", "--format=%(refname) %(objectname)").splitlines()
    state = {path.name: path.read_bytes() for path in paths if path.is_file()}
    return state | dict(ref.split() for ref in refs if not ref.startswith("refs/sandkeeper/"))


def kept_sandboxes(state):
    """The paths of the sandboxes whose records say that they are meant to be there."""
    records = [json.loads(path.read_bytes()) for path in state.glob("records/*.json")]
    return [Path(each["path"]) for each in records if each.get("status") == "active" and not each["held"]]


def leftovers(scratch, live):
    """All that is ours and is neither a checkpoint nor part of one of the `live` sandboxes."""
    state, ids = scratch / "state", {path.parent.name for path in live}
    found = [*state.glob("leases/*"), *state.glob("*/*.tmp"), *scratch.glob("tmp/*")]
    found += [path for path in state.glob("records/*") if path.name.removesuffix(".json") not in ids]
    found += [path for path in state.glob("sandboxes/*") if path.name not in ids]
    for folder, folders, names in os.walk(scratch):
        here = Path(folder)
        found += [here / name for name in names if re.fullmatch(r"\.sandkeeper-\w+-\d+", name)]
        if "HEAD" in names and "refs" in folders and (here / "objects").is_dir():
            found += _litter_in(here, ids)
            folders.clear()
    return sorted(
        {str(path).removeprefix(f"{scratch}/") for path in found if os.path.lexists(path) or "refs" in path.parts}
    )


def _litter_in(git_dir, ids):
    found = [*git_dir.glob("sandkeeper-*"), *git_dir.glob("**/*.lock"), *git_dir.glob("packed-refs.new")]
    found += [path for path in git_dir.glob("worktrees/*") if _is_for_a_dead_sandbox(path, ids)]
    found += [path for path in git_dir.glob("objects/*") if not re.fullmatch("..|info|pack", path.name)]
    found += [*git_dir.glob("objects/*/tmp_*"), *git_dir.glob("objects/pack/.tmp*")]
    found += [path for path in git_dir.glob("objects/pack/*.pack") if not path.with_suffix(".idx").exists()]
    found += [path for path in git_dir.glob("refs/sandkeeper/*") if path.is_dir() and not any(path.iterdir())]
    for ref in git(git_dir, "--git-dir=.", "for-each-ref", "--format=%(refname)", "refs/sandkeeper").splitlines():
        _, _, space, name = ref.split("/")
        if name.startswith(("0000000000-", "applied-")) and space not in ids:
            found.append(git_dir / ref)
    return found


def _is_for_a_dead_sandbox(entry, ids):
    pointer = entry / "gitdir"
    ours = entry.name.startswith("sandkeeper-") or (pointer.exists() and "/sandboxes/" in pointer.read_text())
    return ours and entry.name.removeprefix("sandkeeper-") not in ids
