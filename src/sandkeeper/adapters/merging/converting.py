"""Between files as they are on the disk, which checkpoints hold, and as git stores them, which commits hold."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from sandkeeper.adapters.capture.attributes import outer_attribute_files
from sandkeeper.adapters.capture.objects import PrivateObjects
from sandkeeper.adapters.capture.plumbing import Plumbing, path_list
from sandkeeper.adapters.git.runner import fields, quote
from sandkeeper.checkpoints.changes import Edit, Entry
from sandkeeper.checkpoints.merging import trusts_modes
from sandkeeper.domain.workspace import to_bytes, to_text

_CONVERTING = (b"text", b"eol", b"crlf", b"filter", b"ident", b"working-tree-encoding")


class Conversions:
    def __init__(self, objects: PrivateObjects, plumbing: Plumbing) -> None:
        self._objects, self._plumbing = objects, plumbing
        self._cleaned: dict[tuple[str, str | None], str] = {}
        # By path and clean blob. Where a merge takes one side whole, that side's own bytes are written.
        self._raw: dict[tuple[str, str], str] = {}

    def as_committed(self, files: str, head: str | None) -> str:
        if (files, head) not in self._cleaned:
            tree = self._cleaned[files, head] = self._with_gits_modes(self._clean(files, head), head)
            self._cleaned[tree, head] = tree
        return self._cleaned[files, head]

    def as_files(self, files: str, clean: str, wanted: str) -> list[Edit]:
        plumbing, edits = self._plumbing, self._plumbing.edits(clean, wanted)
        new = {edit.path: edit.new for edit in edits if edit.new and edit.new.is_regular}
        blobs = {path: self._raw[path, entry.blob] for path, entry in new.items() if (path, entry.blob) in self._raw}
        root, converted = self._affected(wanted, {path: entry for path, entry in new.items() if path not in blobs})
        if root and converted:
            with plumbing.index(None) as git:
                git("update-index", "-z", "--index-info", stdin=plumbing.index_lines(converted))
                git("checkout-index", "--force", "-z", "--stdin", root=root, stdin=path_list(converted))
                names = b"".join(quote(to_bytes(path)) + b"\n" for path in converted)
                stored = git("hash-object", "-w", "--no-filters", "--stdin-paths", root=root, stdin=names)
            blobs |= zip(converted, stored.decode().split(), strict=True)
        if files == clean and not blobs:
            return edits
        entries = {e.path: e.new and e.new._replace(blob=blobs.get(e.path, e.new.blob)) for e in edits}
        if not trusts_modes(self._objects.workspace):
            # A file whose mode git is not changing keeps the one that it has on the disk.
            on_disk = {edit.path: edit.old for edit in plumbing.edits(files, clean)}
            for edit in edits:
                now, entry = on_disk.get(edit.path), entries[edit.path]
                if now and entry and edit.old and edit.old.mode == entry.mode:
                    entries[edit.path] = entry._replace(mode=now.mode)
        return plumbing.edits(files, plumbing.change(files, entries))

    def stored_filters(self, tree: str, edits: Sequence[Edit]) -> dict[str, str]:
        blobs = {edit.path: edit.new.blob for edit in edits if edit.new and edit.new.is_regular}
        if not blobs:
            return {}
        root = self._plumbing.lay_out(self._plumbing.named(tree, ".gitattributes"))
        rows = list(
            map(
                to_text,
                fields(self._objects.run("check-attr", "-z", "--stdin", "filter", root=root, stdin=path_list(blobs))),
            )
        )
        stored = self._objects.workspace.settings.stored_filters
        return {blobs[path[2:]]: name for path, name in zip(rows[::3], rows[2::3], strict=True) if name in stored}

    def _with_gits_modes(self, tree: str, head: str | None) -> str:
        """Without `core.fileMode`, git keeps the mode that a file had, and a new file is not executable."""
        if trusts_modes(self._objects.workspace):
            return tree
        entries = {}
        for edit in self._plumbing.edits(head or self._plumbing.empty, tree):
            mode = edit.old.mode if edit.old and edit.old.is_regular else "100644"
            if edit.new and edit.new.is_regular and edit.new.mode != mode:
                entries[edit.path] = edit.new._replace(mode=mode)
        return self._plumbing.change(tree, entries)

    def _clean(self, files: str, head: str | None) -> str:
        plumbing = self._plumbing
        edits = plumbing.edits(head or plumbing.empty, files)
        root, raw = self._affected(files, {edit.path: edit.new for edit in edits if edit.new and edit.new.is_regular})
        if not root or not raw:
            return files
        plumbing.lay_out(raw, root)
        # With HEAD in the index, a file that was committed with Windows line endings keeps them.
        with plumbing.index(head) as git:
            git("update-index", "--add", "--replace", "-z", "--stdin", root=root, stdin=path_list(raw))
            rows = (to_text(row).partition("\t") for row in fields(git("ls-files", "-z", "--stage")))
            blobs = {path: about.split()[1] for about, _, path in rows if path in raw}
        self._raw |= {(path, blob): raw[path].blob for path, blob in blobs.items()}
        changed = {path: raw[path]._replace(blob=blob) for path, blob in blobs.items() if blob != raw[path].blob}
        return plumbing.change(files, changed)

    def _affected(self, tree: str, files: Mapping[str, Entry]) -> tuple[Path | None, dict[str, Entry]]:
        """Choose the files that git would convert, and give a folder that has the tree's attributes."""
        workspace = self._objects.workspace
        if not files or workspace.location.plain:
            return None, {}
        rules, every_file = self._plumbing.named(tree, ".gitattributes"), workspace.enabled("core.autocrlf")
        if not (rules or every_file or any(map(os.path.exists, outer_attribute_files(workspace)))):
            return None, {}
        root = self._plumbing.lay_out(rules)
        rows = fields(self._objects.run("check-attr", "-z", "--stdin", "--all", root=root, stdin=path_list(files)))
        chosen, stored = set(files) if every_file else set(), set()
        for path, name, value in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
            if name == b"filter" and to_text(value) in workspace.settings.stored_filters:
                stored.add(to_text(path[2:]))
            elif name in _CONVERTING and value != b"unset":
                chosen.add(to_text(path[2:]))
        return root, {path: entry for path, entry in files.items() if path in chosen and path not in stored}
