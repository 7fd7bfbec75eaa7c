"""Paths that lead to the source or the sandbox, and where they must lead to reach the merged result."""

import os
import re
from collections.abc import Mapping
from pathlib import Path


class Moves:
    """Each folder, with the one that takes its place. The longest that matches wins, and one may stay itself."""

    def __init__(self, folders: Mapping[Path, Path]) -> None:
        self.folders = dict(sorted(folders.items(), key=lambda move: -len(str(move[0]))))
        names = b"|".join(re.escape(os.fsencode(folder)) for folder in self.folders)
        self._pattern = re.compile(rb"(?<![\w.-])(?:%s)(?=[/'\":;)\s]|$)" % names)

    def path(self, path: Path) -> Path:
        for old, new in self.folders.items():
            if path.is_relative_to(old):
                return new / path.relative_to(old)
        return path

    def text(self, text: bytes) -> bytes:
        if not any(os.fsencode(folder) in text for folder in self.folders):
            return text
        return self._pattern.sub(lambda found: os.fsencode(self.folders[Path(os.fsdecode(found[0]))]), text)
