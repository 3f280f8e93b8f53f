"""Each module: its profile, its key regulators, and what its genes have in common."""

from collections.abc import Iterator

import polars as pl

from splicewire.model.graph import GraphAnalysis
from splicewire.model.network import Network
from splicewire.report.blocks import GREY, Block, Choice, Figure, Section, Table, Text, headed
from splicewire.report.layout import colour_of
from splicewire.report.references import BENJAMINI, CLAUSET, TRAAG
from splicewire.report.results import Results, Step
from splicewire.report.samples import analysed, in_time
from splicewire.report.words import counted, listed

_MOST_MODULES = 30
_MOST_POINTS = 20_000  # modules times samples
_MOST_TERMS = 30
_FOLLOWS_HOSTS = 0.8
_UNSTABLE = 0.5
_HINTS = {
    "Stability": "Overlap (Jaccard) with the most similar module in resamples; 1 is fully stable",
    "Host correlation": "Of its profile with its host genes' expression. Near 1 or -1, splicing may only follow expression",
    "Fold": "Observed over expected overlap",
    "q": "False discovery rate, over all terms and modules",
}


def sections(results: Results) -> Iterator[Section]:
    if not (results.network and results.graph and results.graph.summary["modules"]):
        return
    step, network = results.graph, results.network.result
    graph = step.result
    large = graph.modules.filter(pl.col("nodes") >= step.options["min_module_size"])
    shown = large.head(min(_MOST_MODULES, _MOST_POINTS // len(network.profiles.columns)))
    blocks: list[Block] = [_overview(graph)]
    if shown.height:
        choices = {_name(module): _module(step, network, module["module"]) for module in shown.to_dicts()}
        blocks.append(Choice("Module", choices))
    if (overall := graph.enrichment.filter(module="network")).height:
        blocks += [Text("All genes with an event in the network", "heading"), *_enriched(step, overall)]
    found = f"The network falls into {counted(graph.modules.height, 'module')} of nodes that vary together."
    if step.summary["enriched"] is not None:
        enriched = graph.enrichment.filter(pl.col("q") < 0.05, pl.col("module") != "network")
        found += f" Enriched terms or partners (q < 0.05) were found for {enriched['module'].n_unique() or 'none'}."
    yield Section("Modules", blocks, [found], [*step.summary["notes"], *_doubts(large)], *_methods(step))


def _name(module: dict) -> str:
    leaders = ", ".join((module["key_regulators"] or "").split(", ")[:3])
    return f"{module['module']}: {counted(module['events'], 'event')}" + (f" ({leaders})" if leaders else "")


def _doubts(modules: pl.DataFrame) -> Iterator[str]:
    for doubtful, problem in [
        (
            pl.col("host_correlation").abs() >= _FOLLOWS_HOSTS,
            "Splicing may only follow the host genes' expression in",
        ),
        (pl.col("stability") < _UNSTABLE, "Resampling often breaks up"),
    ]:
        if numbers := modules.filter(doubtful)["module"].to_list():
            yield f"{problem} module{'s' * (len(numbers) > 1)} {listed(numbers)}."


def _overview(graph: GraphAnalysis) -> Table:
    best = graph.enrichment.filter(pl.col("q") < 0.05, source="gene_set").sort("p", maintain_order=True)
    best = best.unique("module", keep="first").select(pl.col("module").cast(pl.Int64, strict=False), "name")
    headings = {
        "module": "Module",
        "events": "Events",
        "regulators": "Regulator nodes",
        "edges": "Edges",
        "stability": "Stability",
        "host_correlation": "Host correlation",
        "key_regulators": "Key regulators",
        "name": "Top term (q < 0.05)",
    }
    rows = graph.modules.join(best, "module", "left", maintain_order="left").with_columns(
        pl.col(pl.Float64).round(2)
    )
    caption = "Click a number for that module's profile, regulators and terms."
    return Table("All modules", caption, headed(rows, headings), "modules.tsv", _HINTS, {"Module": "module"})


def _module(step: Step[GraphAnalysis], network: Network, module: int) -> list[Block]:
    graph, blocks = step.result, list[Block]()
    profile = graph.module_profiles.filter(module=module)
    if profile.height:
        mode = "lines+markers" if in_time(analysed(network)) else "markers"
        signed = "Mean scaled PSI, with events that oppose the main pattern turned over."
        absolute = "Mean absolute scaled PSI: how far its events are from their usual level."
        blocks += [
            _profile(f"Module {module}: signed profile", signed, profile, "signed", "host_expression", mode),
            _profile(
                f"Module {module}: absolute profile", absolute, profile, "absolute", "host_absolute", mode
            ),
        ]
    members = (
        graph.nodes.filter("regulator", module=module)
        .sort("module_rank", "node")
        .with_columns(
            name=pl.when(kind="gene").then("node").otherwise("gene"),
            kind=pl.col("kind").replace({"gene": "expression", "event": "its own splicing"}),
        )
    )
    headings = {
        "name": "Regulator",
        "kind": "Through",
        "module_rank": "Mean rank",
        "degree": "Edges",
        "stability": "Stays",
    }
    hints = {
        "Mean rank": "By three centralities within the module",
        "Stays": "Share of resamples in this module",
    }
    rows = headed(members.unique("name", keep="first", maintain_order=True), headings)
    title = f"Module {module}: key regulators"
    blocks.append(
        Table(title, "The most central first.", rows, "nodes.tsv", hints, {"Regulator": "node"}, most=100)
    )
    return blocks + _enriched(step, graph.enrichment.filter(module=str(module)))


def _profile(title: str, caption: str, profile: pl.DataFrame, own: str, hosts: str, mode: str) -> Figure:
    traces = [
        {"x": tuple(profile["sample"]), "y": profile[column].round(2), "name": name, "mode": mode}
        | {"marker": {"size": 5, "color": colour, "symbol": symbol}, "line": {"width": width}}
        for column, name, colour, symbol, width in [
            (own, "PSI", colour_of(profile["module"][0]), "circle", 2),
            (hosts, "Host genes' expression", GREY, "x-thin-open", 1),
        ]
        if profile[column].null_count() < profile.height
    ]
    layout = {"showlegend": True, "xaxis": {"showgrid": False, "tickfont": {"size": 10}}}
    return Figure(title, caption, traces, "", "Standard deviations", layout)


def _enriched(step: Step[GraphAnalysis], tests: pl.DataFrame) -> list[Block]:
    """A table for each kind of input that was given."""
    tests = tests.sort("p", maintain_order=True).with_columns(
        pl.col("fold").round(1),
        genes=pl.col("genes").str.replace(r"^((?:[^,]*, ){12}).+", "${1}…"),
        name=pl.coalesce("name", "term"),
    )
    numbers = {"overlap": "Genes", "fold": "Fold", "q": "q"}
    is_term = pl.col("source") == "gene_set"
    kinds = [
        ("gene_sets", "Enriched terms", is_term, {"name": "Term", **numbers}),
        ("interactions", "Interaction partners", ~is_term, {"term": "Partner", "source": "Kind", **numbers}),
    ]
    kinds = [kind for kind in kinds if any(role.startswith(kind[0]) for role in step.record["inputs"])]
    return [
        Table(
            title,
            f"{tests.filter(chosen, pl.col('q') < 0.05).height or 'None'} at q < 0.05. Rows with a higher q may be chance.",
            headed(tests.filter(chosen), headings | {"genes": "Shared genes"}),
            "enrichment.tsv",
            _HINTS,
            wide=len(kinds) == 1,
            most=_MOST_TERMS,
        )
        for _, title, chosen, headings in kinds
    ]


def _methods(step: Step[GraphAnalysis]) -> tuple[str, list[str]]:
    summary, options = step.summary, step.options
    method, work = (
        ("the Leiden algorithm (Traag et al. 2019)", TRAAG)
        if summary["method"] == "leiden"
        else ("greedy optimisation of modularity (Clauset et al. 2004)", CLAUSET)
    )
    paper = summary["preset"] == "paper"
    text = (
        f"Modules were found by {method}, with a modularity of {summary['modularity']:.2f}. Nodes were ordered by their "
        f"mean rank in {'' if paper else 'harmonic '}closeness, betweenness and PageRank"
        f"{'' if paper else '; regulators to which no event was attributed came last'}."
    )
    if summary["resamples"]:
        text += f" Modules and ranks were found again in each of {summary['resamples']} resampled networks."
    if summary["enriched"] is None:
        return text, [work]
    text += (
        f" The host genes of modules with {options['min_module_size']} or more nodes were tested for enrichment in "
        f"{listed(source['file'] for source in step.record['inputs'].values())} by Fisher's one-sided test, against all "
        f"genes with an analysed event, for sets of {options['min_term_size']:,} to {options['max_term_size']:,} genes, "
        "with control of the false discovery rate (Benjamini and Hochberg 1995)."
    )
    return text, [work, BENJAMINI]
