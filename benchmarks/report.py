"""The report's size, time to write and time to respond. Run: python -m benchmarks.report

Needs Playwright, and chromium on the PATH.
"""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

import splicewire
from benchmarks.harness import SPLICEWIRE, measure, show, timed
from benchmarks.networks import modular_network
from splicewire.formats.output import Output
from splicewire.model.columns import shaped
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix
from splicewire.model.network import REGULATION_COLUMNS
from splicewire.report.page import render
from splicewire.report.results import Results, Step

SIZES = [(1_500, 4_000, 28), (5_000, 50_000, 50), (5_000, 50_000, 500)]


def filled_network(size, edges, samples):
    """A network with all that makes a report large: coordinates, a gene for each event, ten attributions of each."""
    bare, random = modular_network(size, edges, resamples=4), np.random.default_rng(0)
    nodes, names = tuple(bare.nodes["node"]), tuple(f"sample{number:04}" for number in range(samples))
    regulators, events = bare.nodes.filter(kind="gene")["node"], bare.events
    start = 10**8 + 1000 * pl.int_range(pl.len())
    events = events.with_columns(
        type=pl.lit("cassette"),
        chrom=pl.lit("chr10"),
        strand=pl.lit("+"),
        start=start,
        end=start + 99,
        inclusion_introns=pl.format("{}-{},{}-{}", start - 200, start - 1, start + 100, start + 300),
        skipping_introns=pl.format("{}-{}", start - 200, start + 300),
    )
    pairs = 10 * events.height
    regulation = pl.DataFrame(
        {
            "regulator": regulators[random.integers(len(regulators), size=pairs)],
            "event": np.repeat(events["event"].to_numpy(), 10).tolist(),
            "probability": random.random(pairs) ** 4,
            "effect": random.normal(0, 0.4, pairs),
            "same_gene": False,
        }
    ).unique(["regulator", "event"], keep="first", maintain_order=True)
    summary = {
        **bare.summary,
        **{"samples": samples, "events": events.height, "events_given": events.height, "edges": edges},
        **{"regulators": len(regulators), "penalties": {"regulator": 0.5, "other": 0.6}},
        **{name: [] for name in ("adjusted_for", "dependence", "chance", "dropped", "notes")},
    }
    return replace(
        bare,
        summary=summary,
        edges=bare.edges.with_columns(
            partial_correlation=random.normal(0, 0.05, edges), stability=random.random(edges)
        ),
        regulation=shaped(regulation, REGULATION_COLUMNS),
        events=shaped(events, EVENT_COLUMNS).with_columns(node="event"),
        profiles=Matrix(random.random((size, samples)).round(5), nodes, names),
        imputed=Matrix(random.random((size, samples)) < 0.02, nodes, names),
        host_expression=Matrix(
            random.normal(6, 1, (events.height, samples)).round(3), tuple(events["gene"]), names
        ),
        samples=pl.DataFrame({"sample": names, "analysed": True}),
    )


def save(network, folder):
    """Write the network and its analysis to a folder, and give them as a report's results."""
    graph = splicewire.analyse_graph(network)
    with Output(folder) as output:
        output.add("network", network, splicewire.NetworkOptions())
        output.add("graph", graph, splicewire.GraphOptions())
    return Results(
        network=Step(network, output.sections["network"]), graph=Step(graph, output.sections["graph"])
    )


def responses(browser, path):
    """Seconds from opening until a search is answered; then to draw the network; then to show an edge."""
    with browser.new_context(viewport={"width": 1366, "height": 768}, offline=True) as context:
        page = context.new_page()
        marks = [time.perf_counter()]
        page.goto(path.as_uri())
        page.fill("#search", "RBP10")
        page.wait_for_selector("#matches button")
        marks.append(time.perf_counter())
        page.keyboard.press("Enter")
        page.wait_for_selector("#map .annotation")
        marks.append(time.perf_counter())
        page.click("#details tbody button")
        page.wait_for_selector("#evidence .point")
        marks.append(time.perf_counter())
    return np.diff(marks)


def rows(browser):
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            results, path = save(filled_network(*size), Path(name)), Path(name, "report.html")
            function, _ = timed(lambda results=results: render(results), 2)
            command = measure(SPLICEWIRE, "report", name, repeats=2)
            shown = responses(browser, path)
            yield (*(f"{number:,}" for number in size), path.stat().st_size / 1e6, function, *command, *shown)


if __name__ == "__main__":
    header = ["nodes", "edges", "samples", "page (MB)", "function (s)", "command (s)", "memory (MB)"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        show([*header, "open and search (s)", "draw network (s)", "open edge (s)"], rows(browser))
