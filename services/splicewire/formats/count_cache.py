"""Each alignment file's counts, kept in the output folder so that only new samples are counted."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import polars as pl

from splicewire import __version__
from splicewire.formats.checksum import checksum
from splicewire.formats.folder import Folder
from splicewire.formats.tsv import write_table
from splicewire.options.count import CountOptions
from splicewire.work import Progress

_INDEX = "counts/index.json"
_ENDS = 2**16  # bytes at each end of a file that go into its stamp


class CountCache:
    """Counts are gathered in `scratch`, laid out as in the output folder, until `save`."""

    def __init__(self, output: Folder, scratch: Path, annotation: str, options: CountOptions) -> None:
        """`annotation` is the checksum of the gene models."""
        self._output, self._scratch, self._options = output, scratch, options
        self._rules = [__version__, annotation, {**asdict(options), "threads": None}]
        self._entries: dict[str, Any] = {}
        self.reused = 0
        try:
            self._earlier = dict(json.loads(output.path(_INDEX).read_bytes()))
        except (OSError, ValueError, TypeError):
            self._earlier = {}

    def counts(self, path: Path, exons: pl.DataFrame, progress: Progress) -> tuple[Path, str, list[str]]:
        """A folder of the file's counts, the file's checksum, and the notes on counting it."""
        stamp = self._stamp(path)
        if stamp not in self._entries:
            self._entries[stamp] = self._restored(stamp) or self._counted(path, exons, progress)
        entry = self._entries[stamp]
        return self._scratch / self._folder(entry["checksum"]), entry["checksum"], entry["notes"]

    def save(self, new_file: Callable[[str], Path]) -> None:
        for path in sorted(self._scratch.glob("counts/*/*")):
            shutil.move(path, new_file(path.relative_to(self._scratch).as_posix()))
        if self._entries:
            new_file(_INDEX).write_text(json.dumps(self._entries, indent=1, sort_keys=True) + "\n")

    def _stamp(self, path: Path) -> str:
        """Tells a changed file without reading it all. No program can rewrite a file and keep its ctime."""
        status = path.stat()
        with path.open("rb") as stream:
            head = stream.read(_ENDS)
            stream.seek(max(status.st_size - _ENDS, 0))
            ends = hashlib.sha256(head + stream.read()).hexdigest()
        return _digest(
            [self._rules, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, ends]
        )

    def _folder(self, content: str) -> str:
        return f"counts/{_digest([self._rules, content])[:16]}"

    def _restored(self, stamp: str) -> dict[str, Any] | None:
        """Counts that are missing or were edited are simply made again."""
        try:
            entry = self._earlier[stamp]
            folder = self._folder(entry["checksum"])
            (self._scratch / folder).mkdir(parents=True, exist_ok=True)
            for name in ("junctions.tsv", "genes.tsv", "boundaries.tsv"):
                copy = shutil.copyfile(self._output.path(f"{folder}/{name}"), self._scratch / folder / name)
                if checksum(copy) != entry["files"][name]:
                    return None
            self.reused += 1
            return {**entry, "notes": list(entry["notes"])}
        except (OSError, KeyError, TypeError):
            return None

    def _counted(self, path: Path, exons: pl.DataFrame, progress: Progress) -> dict[str, Any]:
        from splicewire.formats.alignments import count_file

        counts = count_file(path, exons, self._options, progress)
        folder = self._scratch / self._folder(counts.summary["checksum"])
        folder.mkdir(parents=True, exist_ok=True)
        files = {}
        for item in fields(counts):
            if name := item.metadata.get("file"):
                write_table(getattr(counts, item.name), folder / name)
                files[name] = checksum(folder / name)
        return {"checksum": counts.summary["checksum"], "notes": counts.summary["notes"], "files": files}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
