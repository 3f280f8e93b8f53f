"""Writing a result folder, all or nothing.

Files are written to a private folder inside it. Renaming that folder to PENDING is the commit: readers
then see the new result, and whoever writes next finishes moving the files if this process dies first.
"""

import json
import os
import shutil
import socket
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from splicewire import __version__
from splicewire.errors import InputError, quoted
from splicewire.formats.checksum import Checksummed, checksum
from splicewire.formats.folder import (
    FORMAT_VERSION,
    PENDING,
    STEPS,
    SUMMARY,
    Folder,
    files_of,
    locked,
    read_sections,
)
from splicewire.formats.tsv import write_matrix, write_table
from splicewire.model.matrix import Matrix
from splicewire.model.result import Result
from splicewire.options.base import Options

Inputs = Mapping[str, Path | list[Path] | Checksummed | str | None]

# The steps whose results a new run of each step makes stale. Any step makes the report stale.
_LATER = {
    "simulate": ("quantify", "network", "graph", "validate", "targets", "influence"),
    "quantify": ("network", "graph", "validate"),
    "network": ("graph", "validate"),
}
_STAGING = f".splicewire-writing-{socket.gethostname()}-"


class Output(Folder):
    """The folder as it will be once committed. As a context manager, it commits unless there is an error."""

    def __init__(self, directory: Path) -> None:
        if directory.exists() and not directory.is_dir():
            raise InputError(f"{directory} is a file, but the output must be a folder.")
        self._is_new = not directory.exists()
        directory.mkdir(parents=True, exist_ok=True)
        with locked(directory):
            _finish(directory)
        _sweep(directory)
        super().__init__(directory)
        self._found = dict(self.sections)
        self._inputs: set[Path] = set()
        self._staging = directory / f"{_STAGING}{os.getpid()}"
        self._staging.mkdir()

    def __enter__(self) -> "Output":
        return self

    def __exit__(self, kind: type | None, *details: object) -> None:
        try:
            if kind is None:
                self.commit()
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)
            if self._is_new:
                with suppress(OSError):
                    self.directory.rmdir()

    def path(self, name: str) -> Path:
        return self._staging / name if (self._staging / name).exists() else super().path(name)

    def add(
        self,
        step: str,
        result: Result,
        options: Options,
        inputs: Inputs | None = None,
    ) -> None:
        """Save a step's result in place of its last one. Each input is a file, a list of files, or a checksum."""
        self.drop([step, *_LATER.get(step, ()), "report"])
        sources = {
            f"{role} {place}" if len(several) > 1 else role: source
            for role, given in (inputs or {}).items()
            for several in [given if isinstance(given, list) else [given]]
            for place, source in enumerate(several, 1)
            if source is not None
        }
        self._inputs |= {source.resolve() for source in sources.values() if isinstance(source, Path)}
        self.sections[step] = {
            "version": __version__,
            "options": {
                name: list(value) if isinstance(value, tuple) else value  # as JSON will give it back
                for name, value in asdict(options).items()
                if name != "threads"
            },
            "seed": options.seed,
            "inputs": {role: _described(source) for role, source in sources.items()},
            **result.summary,
            "files": {},
        }
        for item in fields(result):
            name, value = item.metadata.get("file"), getattr(result, item.name)
            if name and value is not None:
                path = self.new_file(step, name)
                self.sections[step]["files"][name] = (
                    write_matrix(value, item.metadata["rows"], path)
                    if isinstance(value, Matrix)
                    else write_table(value, path)
                )

    def new_file(self, step: str, name: str) -> Path:
        """Where to write a further file of a step that has been added. `name` may lie in a subfolder."""
        self.sections[step]["files"].setdefault(name, {})
        path = self._staging / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def drop(self, steps: Iterable[str]) -> None:
        for step in steps:
            self.sections.pop(step, None)

    def carry(self, source: Folder) -> None:
        """Copy the results in another folder, so that this one is complete."""
        if source.directory.resolve() == self.directory.resolve():
            return
        for step in STEPS:
            if step in source.sections and step not in ("simulate", "report"):
                section = source.sections[step]
                if self.sections.get(step) == section and self._same_files(source, step):
                    continue
                self.drop([*_LATER.get(step, ()), "report"])
                self.sections[step] = json.loads(json.dumps(section))
                for name in section["files"]:
                    shutil.copyfile(source.path(name), self.new_file(step, name))

    def _same_files(self, source: Folder, step: str) -> bool:
        shared = (
            files_of({"graph": self.sections["graph"]})
            if "graph" in self.sections and step != "graph"
            else ()
        )
        names = [name for name in source.sections[step]["files"] if name not in shared]
        return all(
            self.path(name).exists() and checksum(self.path(name)) == checksum(source.path(name))
            for name in names
        )

    def write_summary(self) -> None:
        """Describe the new files where they lie, so that a later step can read them as any folder's."""
        ordered = {step: self.sections[step] for step in STEPS if step in self.sections}
        summary = {"format_version": FORMAT_VERSION, **ordered}
        text = json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False)
        (self._staging / SUMMARY).write_text(text + "\n", encoding="utf-8")

    def commit(self) -> None:
        with locked(self.directory):
            _finish(self.directory)
            if read_sections(self.directory) != self._found:
                raise InputError(
                    f"Another run wrote to {self.directory} meanwhile. Give each run its own folder."
                )
            ours, wanted = files_of(self._found), files_of(self.sections)
            if foreign := sorted(name for name in wanted - ours if os.path.lexists(self.directory / name)):
                raise InputError(
                    f"{self.directory} holds {quoted(foreign)}, which splicewire did not write and would "
                    "replace. Choose another output folder."
                )
            # What this run read stays, even where an earlier run wrote it.
            stale = sorted(
                name for name in ours - wanted if (self.directory / name).resolve() not in self._inputs
            )
            self.write_summary()
            (self._staging / PENDING).write_text(json.dumps(stale))
            self._staging.rename(self.directory / PENDING)
            _finish(self.directory)
            self._found = read_sections(self.directory)
        self._staging.mkdir()


def _described(source: Path | Checksummed | str) -> dict[str, Any]:
    if isinstance(source, Checksummed):
        return {"file": source.path.name, "checksum": source.checksum}
    if isinstance(source, str):
        return {"checksum": source}
    return {"file": source.name, "checksum": checksum(source) if source.is_file() else None}


def _finish(directory: Path) -> None:
    """Move a committed result into place. It may be interrupted, and repeated, at any point."""
    pending = directory / PENDING
    if (pending / SUMMARY).exists():
        for name in set(json.loads((pending / PENDING).read_text())) & files_of(read_sections(directory)):
            (directory / name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (directory / parent).rmdir()
        for name in [*files_of(read_sections(pending)), SUMMARY]:
            if (pending / name).exists():
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                (pending / name).replace(directory / name)
    shutil.rmtree(pending, ignore_errors=True)


def _sweep(directory: Path) -> None:
    """Remove what killed processes of this machine left unfinished."""
    for path in directory.glob(_STAGING + "[0-9]*"):
        process = int(path.name.removeprefix(_STAGING))
        try:
            os.kill(process, 0)
        except ProcessLookupError:
            process = os.getpid()
        except PermissionError:
            continue
        if process == os.getpid():
            shutil.rmtree(path, ignore_errors=True)
