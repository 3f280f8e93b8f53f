"""Reading a result folder: its summary.json, and the result of each step."""

import fcntl
import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from splicewire.errors import InputError
from splicewire.formats.tsv import read_described
from splicewire.model.result import Result

FORMAT_VERSION = 1
SUMMARY = "summary.json"
PENDING = ".splicewire-pending"  # a complete set of new files, not yet all moved into place
STEPS = ("simulate", "count", "quantify", "network", "graph", "validate", "targets", "influence", "report")
PROVENANCE = ("version", "options", "seed", "inputs", "files")

AnyResult = TypeVar("AnyResult", bound=Result)


class Folder:
    """`sections` has an entry for each step that has run: PROVENANCE, and then the result's own summary."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.sections = read_sections(directory)
        if (directory / PENDING).is_dir():
            self.sections = read_sections(directory / PENDING) or self.sections

    def path(self, name: str) -> Path:
        pending = self.directory / PENDING / name
        return pending if pending.exists() else self.directory / name

    def section(self, step: str) -> dict[str, Any]:
        if step not in self.sections:
            raise InputError(
                f"{self.directory} holds no result of `splicewire {step}`. Give that command's output folder."
            )
        return self.sections[step]

    def only(self, step: str, without: Collection[str] = ()) -> "Folder":
        """The folder as if it held only this step's results, and not the files `without`."""
        view, section = copy(self), self.section(step)
        files = {name: layout for name, layout in section["files"].items() if name not in without}
        view.sections = {step: section | {"files": files}}
        return view

    def load(self, step: str, kind: type[AnyResult]) -> AnyResult:
        section = self.section(step)
        parts: dict[str, Any] = {}
        for item in fields(kind):
            if name := item.metadata.get("file"):
                description = section["files"].get(name)
                parts[item.name] = description and read_described(self.path(name), description)
        return kind(summary={key: value for key, value in section.items() if key not in PROVENANCE}, **parts)


def read_sections(directory: Path) -> dict[str, dict[str, Any]]:
    path = directory / SUMMARY
    if not path.is_file():
        return {}
    try:
        sections = json.loads(path.read_bytes())
        version = int(sections.pop("format_version"))
        names = files_of(sections)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged, or is not splicewire's. Move it, or use another folder."
        ) from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{directory} was written by a newer splicewire (format {version}). Upgrade to open it."
        )
    # These files get copied and removed, so a folder from elsewhere must not reach outside itself.
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in names):
        raise InputError(f"{path} names a file outside its folder.")
    return sections


def files_of(sections: dict[str, dict[str, Any]]) -> set[str]:
    return {name for section in sections.values() for name in section["files"]}


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Keep other splicewire processes from changing the folder, where the file system has locks."""
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
