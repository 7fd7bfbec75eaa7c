"""An environment that leads nowhere near the user's own files."""

import os
import site
from pathlib import Path

_PLACES = {
    "HOME": "home",
    "TMPDIR": "tmp",
    "SANDKEEPER_HOME": "home/sandkeeper",
    "XDG_CACHE_HOME": "home/.cache",
    "XDG_CONFIG_HOME": "home/.config",
    "XDG_DATA_HOME": "home/.local/share",
    "XDG_STATE_HOME": "home/.local/state",
    "XDG_RUNTIME_DIR": "run",
}


def scratch_environment(root: Path) -> dict[str, str]:
    """Make the usual places under `root`, and return an environment that names them."""
    for place in _PLACES.values():
        (root / place).mkdir(0o700, parents=True, exist_ok=True)
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "BEHAVE_"))},
        **{name: str(root / place) for name, place in _PLACES.items()},
        # The system's config may define the real `lfs` filter, which would take the place of ours.
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(root),
        # What `pip install --user` installed is found through HOME.
        "PYTHONUSERBASE": site.getuserbase(),
    }
