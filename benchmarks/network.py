"""`splicewire run` at the paper's size against the paper's stack in R. `--full` adds the large studies."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import SPLICEWIRE, measure, rscript_with, show

PAPER_SIZE = (
    "--samples=28",
    "--events=3100",
    "--regulators=350",
    "--modules=10",
    "--regulated=0.9",
    "--noise=0.4",
)
LARGE = {
    "default, 10,000 events x 500 samples": (
        ("--samples", 500, "--events", 10_000, "--regulators", 500, "--modules", 20),
        (),
    ),
    "paper's method, 30,000 nodes x 200 samples": (
        ("--samples", 200, "--events", 29_600, "--regulators", 600, "--modules", 20, "--regulated", 0.6),
        ("--preset", "paper", "--min-cv", 0, "--regulator-penalty", 0.55, "--other-penalty", 0.75),
    ),
}


def simulated(folder, settings):
    """The arguments that name a new study's tables."""
    measure(SPLICEWIRE, "simulate", "-o", folder, *settings)
    files = {
        "--psi": "psi.tsv",
        "--expression": "expression.tsv",
        "--regulators": "regulators.txt",
        "--samples": "samples.tsv",
    }
    return [word for flag, name in files.items() for word in (flag, folder / name)]


def size(folder):
    network = json.loads((folder / "summary.json").read_text())["network"]
    return network["nodes"], network["edges"]


def against_r(folder):
    tables = simulated(folder / "study", PAPER_SIZE)
    peer = measure(rscript_with("impute"), Path(__file__).with_name("paper_stack.R"), *tables[1:6:2], folder)
    glasso = float((folder / "glasso_seconds").read_text())
    yield "R: impute, glasso, igraph", "", len((folder / "edges.tsv").read_text().splitlines()), *peer, ""
    for preset, other, name in (
        ("paper", peer.seconds, "R's stack"),
        ("default", glasso, f"glasso alone, {glasso:.0f} s"),
    ):
        usage = measure(SPLICEWIRE, "run", *tables, "--preset", preset, "-o", folder / preset, repeats=3)
        yield f"run --preset {preset}", *size(folder / preset), *usage, f"{other / usage.seconds:.1f}x {name}"


def large(folder):
    for name, (settings, options) in LARGE.items():
        tables = simulated(folder / "study", (*settings, "--series", 0))
        usage = measure(SPLICEWIRE, "run", *tables, *options, "-o", folder / "large")
        yield name, *size(folder / "large"), *usage


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        show(["command", "nodes", "edges", "seconds", "MB", "speed"], against_r(Path(scratch)))
        if "--full" in sys.argv:
            show(["run", "nodes", "edges", "seconds", "MB"], large(Path(scratch)))
