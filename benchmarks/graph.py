"""The graph step against igraph in R, and random genes against GO. Run: python -m benchmarks.graph"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import splicewire
from benchmarks.harness import DATA, SPLICEWIRE, measure, rscript_with, show, timed
from benchmarks.networks import modular_network
from splicewire.formats.gene_sets import read_gene_sets
from splicewire.formats.output import Output
from splicewire.options.base import Options
from splicewire.stats.enrichment import enrich


def in_r(rscript, network, folder):
    """The seconds that R's analysis takes, its modularity, and its table of the nodes with edges."""
    nodes, edges, result = (Path(folder, name) for name in ("nodes.txt", "edges.txt", "result.txt"))
    linked = {*network.edges["source"], *network.edges["target"]}
    nodes.write_text("".join(f"{node}\n" for node in network.nodes["node"] if node in linked))
    # The greedy merges break ties by the order of edges, so give them as an adjacency matrix would.
    ends = pl.col("source", "target").cast(pl.Enum(network.nodes["node"])).to_physical()
    ordered = network.edges.sort(pl.min_horizontal(ends), pl.max_horizontal(ends))
    ordered.select("source", "target").write_csv(edges, separator="\t")
    command = [rscript, Path(__file__).with_suffix(".R"), nodes, edges, result]
    seconds, modularity = map(float, subprocess.check_output(command).split())
    return seconds, modularity, pl.read_csv(result, separator="\t", infer_schema_length=None)


def speed(sizes):
    splicewire.analyse_graph(modular_network(200, 600, resamples=2))
    paper, rscript = splicewire.GraphOptions(preset="paper"), rscript_with("igraph")
    for nodes, edges in sizes:
        network, repeats = modular_network(nodes, edges, resamples=30), 3 if nodes < 5000 else 1
        ours, result = timed(
            lambda network=network: splicewire.analyse_graph(network, options=paper), repeats
        )
        default, _ = timed(lambda network=network: splicewire.analyse_graph(network), repeats)
        with tempfile.TemporaryDirectory() as folder:
            with Output(Path(folder)) as output:
                output.add("network", network, Options())
            command = measure(SPLICEWIRE, "graph", "--network", folder)
            peer = ["not run"] * 3
            if rscript and nodes <= 10_000:
                seconds, _, table = in_r(rscript, network, folder)
                both = table.join(result.nodes, on="node")
                peer = [seconds, seconds / ours, float((both["rank"] - both["rank_right"]).abs().max())]
        yield f"{nodes:,}", f"{edges:,}", ours, *peer, default, *command


def random_lists(runs):
    gene_sets = read_gene_sets([DATA / "annotation" / "human_go.gmt.gz"])
    genes, found = gene_sets["gene"].unique().sort().to_numpy(), 0
    for seed in range(runs):
        background = np.random.default_rng(seed).permutation(genes)[:4000].tolist()
        groups = pl.DataFrame({"module": np.arange(1500) % 15, "gene": background[:1500]})
        found += (enrich(groups, background, gene_sets, max_p=0.05)["q"] < 0.05).any()
    yield runs, found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add 30,000 nodes")
    sizes = [(3_200, 15_000), (10_000, 150_000), *[(30_000, 600_000)] * parser.parse_args().full]
    peer = ["R igraph, s", "ratio", "largest difference in rank"]
    show(
        ["nodes", "edges", "paper, s", *peer, "default with 30 resamples, s", "as a command, s", "MB"],
        speed(sizes),
    )
    if DATA.is_dir():
        show(["runs of 15 random lists against GO", "runs with any q < 0.05"], random_lists(40))


if __name__ == "__main__":
    main()
