"""What the benchmarks share: the data folder, timing, peers in R, and the printed table."""

import functools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")

DATA = Path(os.environ.get("SPLICEWIRE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
SPLICEWIRE = str(Path(sys.executable).with_name("splicewire"))


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def timed(function: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The shortest wall time of a call, and its result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - start)
    return best, result


def measure(*command: object, repeats: int = 1) -> Usage:
    """The shortest wall time of a whole command, and its peak memory. Needs GNU time."""
    with tempfile.NamedTemporaryFile("r") as peak:
        words = ["time", "-f", "%M", "-o", peak.name, *map(str, command)]
        seconds, done = timed(lambda: subprocess.run(words, capture_output=True, text=True), repeats)
        if done.returncode:
            raise RuntimeError(f"{command[0]} failed:\n{done.stderr[-2000:]}")
        return Usage(seconds, int(peak.read()) / 1024)


@functools.cache
def rscript_with(package: str) -> str | None:
    """The first Rscript on the PATH that has the package. Debian's and conda's R hold different peers."""
    for folder in os.get_exec_path():
        program = Path(folder, "Rscript")
        probe = [str(program), "-e", f"library({package})"]
        if program.exists() and subprocess.run(probe, capture_output=True).returncode == 0:
            return str(program)
    return None


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as it comes."""
    print("\n| " + " | ".join(header) + " |\n|" + " --- |" * len(header))
    for row in rows:
        cells = (f"{cell:,.0f}" if isinstance(cell, float) and abs(cell) >= 100 else
                 f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)  # fmt: skip
        print("| " + " | ".join(cells) + " |", flush=True)
