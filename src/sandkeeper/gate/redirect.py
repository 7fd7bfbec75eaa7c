"""Makes a Python that runs in a sandbox import the sandbox's code, wherever the project is installed.

`--prove` copies this file to the front of PYTHONPATH as `sitecustomize.py`, beside a `redirect.json`. So it imports
nothing of ours.
"""

import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType


class Redirect:
    """`files` are the project's own. Any other in the `source`, such as a built extension, is used where it is."""

    def __init__(self, source: str, sandbox: str, files: list[str], gate: str) -> None:
        self._source, self._sandbox, self._files, self._gate = source, sandbox, set(files), gate

    def twin(self, path: str) -> str:
        try:
            real = os.path.realpath(path)
        except FileNotFoundError:
            return path  # It is relative, and the current directory has been deleted.
        inside = f"{real}/".startswith(f"{self._source}/") and not f"{real}/".startswith(f"{self._sandbox}/")
        return self._sandbox + real[len(self._source) :] if inside and "site-packages" not in real else path

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        # The project may be sandkeeper itself, and the judge must be today's.
        if f"{name}.".startswith("sandkeeper.gate."):
            return PathFinder.find_spec(name, [self._gate]) if name == "sandkeeper.gate" else None
        # The sandbox may have a module that the source no longer has.
        twins = [twin for each in path or sys.path if (twin := self.twin(each)) != each]
        # Only those behind it: a suite that is being proved may run a proof of its own.
        behind = sys.meta_path[sys.meta_path.index(self) + 1 :]
        others = (finder.find_spec(name, path, target) for finder in behind)
        spec = next(filter(None, others), None) or PathFinder.find_spec(name, twins)
        if spec and spec.submodule_search_locations and str(spec.origin).startswith(f"{self._sandbox}/"):
            spec.submodule_search_locations.append(
                self._source + os.path.dirname(str(spec.origin))[len(self._sandbox) :]
            )
        if not spec or not spec.origin or (twin := self.twin(spec.origin)) == spec.origin:
            return spec
        if os.path.exists(twin):
            folders = spec.submodule_search_locations and [os.path.dirname(twin), *spec.submodule_search_locations]
            return spec_from_file_location(name, twin, submodule_search_locations=folders)
        if os.path.realpath(spec.origin) not in self._files:
            return spec
        # It may have been a module, and be a package now.
        above = os.path.dirname(os.path.dirname(twin) if spec.submodule_search_locations else twin)
        if not (spec := PathFinder.find_spec(name, [above])):
            raise ModuleNotFoundError(f"No module named {name!r} at that commit", name=name)
        return spec


if __name__ == "sitecustomize":
    here = os.path.dirname(__file__)
    with open(os.path.join(here, "redirect.json")) as file:
        sys.meta_path.insert(0, Redirect(**json.load(file)))
    shadowed = PathFinder.find_spec(__name__, sys.path[sys.path.index(here) + 1 :])
    if shadowed and shadowed.loader:
        shadowed.loader.exec_module(module_from_spec(shadowed))
