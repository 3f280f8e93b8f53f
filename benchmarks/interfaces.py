"""Every operation through every interface, from a small input to ten times the usual size.

    python -m benchmarks.interfaces [studies] [count] [targets] [influence] [start]

The command is run once in this process, which shows what it hands to its function. That call is then timed by
itself, and through a server in another process. The pipeline's time is its task's, as Nextflow traces it.
Growth is the command's time over its time on the usual input. The peers are those of the other benchmarks, timed
here where they finish within minutes. Needs Java and Maven, for .ci/nextflow.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import polars as pl

import splicewire
from benchmarks import count as alignments
from benchmarks.graph import in_r
from benchmarks.harness import SPLICEWIRE, measure, rscript_with, show, timed
from benchmarks.influence import tree_scores
from benchmarks.services import serving
from splicewire.cli.main import main
from splicewire.formats.tsv import write_matrix, write_table
from splicewire.simulate.influence import simulate_kinetics
from splicewire.simulate.targets import simulate_targets

ROOT = Path(__file__).parents[1]
HEADER = [
    "operation",
    "input",
    "function, s",
    "service, s",
    "command, s",
    "pipeline, s",
    "MB",
    "growth",
    "peer",
]
_SLOW = 10
FUNCTIONS = {
    "count": "splicewire.formats.alignments.count_file",
    "quantify": "splicewire.quantify",
    "network": "splicewire.fit_network",
    "graph": "splicewire.analyse_graph",
    "validate": "splicewire.validate",
    "report": "splicewire.report.page.render",
    "targets": "splicewire.find_targets",
    "influence": "splicewire.infer_influence",
}
STUDIES = {
    "usual: 3,000 events x 50": "--events 3000 --samples 50 --regulators 300 --modules 10",
    "small: 200 x 24": "--events 200 --samples 24 --regulators 20",
    "many events: 30,000 x 50": "--events 30000 --samples 50 --regulators 300 --modules 10",
    "many samples: 3,000 x 500": "--events 3000 --samples 500 --regulators 300 --modules 10",
    "dense: 10,000 x 150": "--events 10000 --samples 150 --regulators 12 --modules 1 --regulated 1 --noise 0.3",
    "much missing: 10,000 x 150": "--events 10000 --samples 150 --regulators 300 --modules 10 --depth 9",
}


class Timer:
    def __init__(self, folder, client):
        self.folder, self.client, self.usual = folder, client, {}

    def row(self, step, shape, words, task, peer=None):
        """`peer` is given the function's arguments, and gives its name and seconds. The usual shape comes first."""
        module, name = FUNCTIONS[step].rsplit(".", 1)
        function = getattr(import_module(module), name)
        calls = []

        def spy(*given, **settings):
            seconds, result = timed(lambda: function(*given, **settings))
            calls.append((given, seconds))
            return result

        with patch(FUNCTIONS[step], spy), redirect_stderr(io.StringIO()) as messages:
            assert main([step, *map(str, words)]) == 0, messages.getvalue()
        given, alone = calls[0]
        if alone < _SLOW:  # a first call also loads its libraries
            alone, _ = timed(lambda: function(*given))
        served = timed(lambda: getattr(self.client, name)(*given))[0] if module == "splicewire" else ""
        usage = measure(SPLICEWIRE, step, *words)
        growth = usage.seconds / self.usual.setdefault(step, usage.seconds)
        against = ""
        if peer:
            other, seconds = peer(*given)
            against = f"{seconds / (usage.seconds if step == 'count' else alone):.1f}x {other}"
        return step, shape, alone, served, usage.seconds, task, usage.megabytes, growth, against

    def pipeline(self, *words):
        """The seconds of each process."""
        with tempfile.TemporaryDirectory(dir=self.folder) as launch:
            Path(launch, "raw.config").write_text(
                "trace.enabled = true\ntrace.raw = true\ntrace.file = 'trace.tsv'"
            )
            command = [ROOT / ".ci/nextflow", "run", ROOT, "-c", "raw.config", *map(str, words)]
            path = f"{Path(SPLICEWIRE).parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run(
                command, cwd=launch, env=os.environ | {"PATH": path}, check=True, capture_output=True
            )
            trace = pl.read_csv(Path(launch, "trace.tsv"), separator="\t")
        return {
            name.split()[0].split(":")[-1].lower(): time / 1e3
            for name, time in trace["name", "realtime"].rows()
        }


def studies(timer):
    study, out = timer.folder / "study", timer.folder / "out"

    def igraph(network, *_):
        return "R igraph, without our 20 resamples", in_r(rscript_with("igraph"), network, timer.folder)[0]

    for shape, settings in STUDIES.items():
        measure(
            SPLICEWIRE,
            "simulate",
            "--kind=junctions",
            "--series=0",
            "--seed=5",
            *settings.split(),
            "-o",
            study,
        )
        sheet, gtf = ("--samples", study / "samples.csv"), ("--gtf", study / "annotation.gtf")
        regulators, knockdowns = (
            ("--regulators", study / "regulators.txt"),
            ("--knockdowns", study / "knockdowns.tsv"),
        )
        tasks = timer.pipeline(*sheet, *gtf, *regulators, *knockdowns, "--gene_sets", study / "gene_sets.gmt")
        steps = {
            "quantify": (*sheet, *gtf),
            "network": ("--psi", out / "psi.tsv", "--expression", out / "expression.tsv", *regulators),
            "graph": ("--network", out, "--gene-sets", study / "gene_sets.gmt"),
            "validate": ("--network", out, *knockdowns),
            "report": (out,),
        }
        for step, words in steps.items():
            peer = igraph if step == "graph" and "30,000" not in shape else None
            yield timer.row(step, shape, (*words, "-o", out), tasks[step], peer)


def count(timer):
    bam, gtf, sheet = (timer.folder / name for name in ("reads.bam", "genes.gtf", "reads.csv"))
    sheet.write_text("sample,bam\nonly,reads.bam\n")

    def feature_counts(*_):
        return "featureCounts", alignments.feature_counts(timer.folder, bam, gtf).seconds

    for shape, copies in {"usual: 6 million records": 75, "small: 83,000": 1, "62 million": 750}.items():
        alignments.write_bam(bam, copies, level=1)
        alignments.write_annotation(gtf, copies)
        task = timer.pipeline("--samples", sheet, "--gtf", gtf)["count"]
        yield timer.row(
            "count", shape, (bam, "--gtf", gtf, "-o", timer.folder / "counts"), task, feature_counts
        )


def targets(timer):
    for shape, events in {"usual: 10,000 events": 10_000, "small: 1,000": 1000, "100,000": 100_000}.items():
        words = simulate_targets(events, types=["cassette"], datasets=1, seed=5).write(
            timer.folder / "evidence"
        )
        params = [word.replace("--", "--targets_") for word in words]
        task = timer.pipeline(*params)["targets"]
        yield timer.row("targets", shape, (*words, "-o", timer.folder / "targets"), task)


def influence(timer):
    table, sheet = timer.folder / "courses.tsv", timer.folder / "times.tsv"
    shapes = {
        "usual: 100 genes x 10 series": (100, 10),
        "small: 20 x 5": (20, 5),
        "many genes: 1,000 x 10": (1000, 10),
        "many series: 100 x 100": (100, 100),
    }

    def trees(courses, *_):
        return "dynGENIE3's method, without a null", timed(lambda: tree_scores(courses))[0]

    for shape, (genes, series) in shapes.items():
        courses = simulate_kinetics(genes, series, seed=5).courses
        write_matrix(courses.expression, "gene", table)
        write_table(courses.samples, sheet)
        files = ("--expression", table, "--samples", sheet)
        task = timer.pipeline(*files, "--influence", "genes", "--influence_groups", "none")["influence"]
        words = (*files, "--groups", "none", "-o", timer.folder / "influence")
        yield timer.row("influence", shape, words, task, trees if genes * series <= 1000 else None)


def start(folder):
    yield "--help", measure(SPLICEWIRE, "--help", repeats=5).seconds
    yield "run --help", measure(SPLICEWIRE, "run", "--help", repeats=5).seconds
    fresh = (
        "env",
        f"NUMBA_CACHE_DIR={folder / str(time.time_ns())}",
        SPLICEWIRE,
        "demo",
        "-o",
        folder / "demo",
    )
    yield "demo, the first time", measure(*fresh).seconds
    yield "demo, again", measure(*fresh).seconds


if __name__ == "__main__":
    parts = {part.__name__: part for part in (studies, count, targets, influence)}
    chosen = sys.argv[1:] or [*parts, "start"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving("--request-limit", 8000) as server,
        splicewire.Client(server.address) as client,
    ):
        timer = Timer(Path(scratch), client)
        show(HEADER, (row for name in chosen if name in parts for row in parts[name](timer)))
        if "start" in chosen:
            show(["command", "s"], start(Path(scratch)))
