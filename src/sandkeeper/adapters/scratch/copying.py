"""Copying dependencies, so that neither a link nor a script among them leads back to unmerged code."""

import os
import re
import shutil
from pathlib import Path

from sandkeeper.adapters.scratch.moves import Moves
from sandkeeper.domain.parts import part
from sandkeeper.ports import Disk

# Any build tool may write absolute paths. Installers do so only in launchers, and in the files of an editable install.
_INSTALLED = re.compile(r"/(node_modules|site-packages)/")
_NAMES_PATHS = re.compile(r"(^|/)(\.?bin/[^/]+|site-packages/([^/]+\.(pth|egg-link)|_[^/]*editable[^/]*\.py))$")
_PYTHON_LINE = re.compile(rb"#!(/\S+/python[\d.]*)(.*)\n")
_LARGEST_TEXT = 16 << 20
_FIRST_BYTES = 8000


@part
class Copier:
    disk: Disk
    moves: Moves

    def files(self, origin: Path, target: Path, paths: list[str]) -> None:
        """Copy regular files, whose folders exist in `target`."""
        plain = [path for path in paths if not self._rewrite(origin / path, target / path)]
        self.disk.copy(origin, target, "sha1", plain)

    def script(self, file: Path, copy: Path) -> None:
        if not self._rewrite(file, copy):
            shutil.copy(file, copy)

    def link_target(self, link: Path) -> Path:
        """Give what a copy of the link must point at."""
        above, name = os.path.split(link.parent / os.readlink(link))
        return self.moves.path(Path(os.path.normpath(Path(os.path.realpath(above), name))))

    def folder(self, origin: Path, target: Path) -> None:
        paths = []
        self.disk.make_directory(target, parents=True)
        for each in origin.rglob("*"):
            path = each.relative_to(origin)
            if each.is_symlink():
                os.symlink(self.link_target(each), target / path)
            elif each.is_dir():
                self.disk.make_directory(target / path, parents=True)
            else:
                paths.append(str(path))
        self.files(origin, target, paths)

    def _rewrite(self, file: Path, copy: Path) -> bool:
        """The copy keeps the file's date, or `make` would take an old product for a new one."""
        if (_INSTALLED.search(str(file)) and not _NAMES_PATHS.search(str(file))) or not os.access(file, os.R_OK):
            return False
        status = file.stat()
        with file.open("rb") as stream:
            if status.st_size > _LARGEST_TEXT or b"\0" in (text := stream.read(_FIRST_BYTES)):
                return False
            text += stream.read()
        moved = self._moved_script(text)
        # A plain copy of pyvenv.cfg would warn that the virtualenv points at the source.
        if b"\0" in text or (moved == text and file.name != "pyvenv.cfg"):
            return False
        self.disk.write(copy, moved)
        copy.chmod(status.st_mode & 0o777)
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        return True

    def _moved_script(self, text: bytes) -> bytes:
        """A `#!` line cannot hold a path with a space. Then the file becomes one that both sh and Python can read."""
        line = _PYTHON_LINE.match(text)
        if not line or b" " not in (python := self.moves.text(line[1])):
            return self.moves.text(text)
        start = b"#!/bin/sh\n'''exec' \"%s\"%s \"$0\" \"$@\"\n' '''\n" % (python, line[2])
        return start + self.moves.text(text[line.end() :])
