"""A program that makes a sandbox, gets Ctrl-C just as it asks whether the checkout has ended, and goes on.

Python raises `KeyboardInterrupt` when a built-in function returns, so a profiler can choose the instant.
"""

import faulthandler
import gc
import sys

from sandkeeper import Keeper
from sandkeeper.testing import Faults


def strike(_frame, event, function):
    if event == "c_return" and function.__name__ in ("acquire", "waitpid"):
        raise KeyboardInterrupt


if __name__ == "__main__":
    faulthandler.dump_traceback_later(40, exit=True)
    # With GitPython already loaded, its import takes no lock.
    Keeper().create(".").remove()
    faults = Faults()
    faults.before("git.read-tree", lambda _: sys.setprofile(strike))
    try:
        Keeper(wrap=faults).create(".")
    except KeyboardInterrupt:
        print("Interrupted")
    gc.collect()
