"""Each module: its profile, its key regulators, and what its genes have in common."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from splicewire.model.graph import GraphAnalysis
from splicewire.report.blocks import INK, Block, Choice, Figure, Section, Table, Text, headed
from splicewire.report.layout import colour_of
from splicewire.report.references import BENJAMINI, CLAUSET, TRAAG
from splicewire.report.results import Results, Step
from splicewire.report.samples import analysed, dividers, in_time
from splicewire.report.words import counted, listed

_MOST_MODULES = 30
_MOST_POINTS = 20_000  # modules times samples
_MOST_TERMS = 30
_FOLLOWS_HOSTS = 0.8
_UNSTABLE = 0.5
_NAMED_SAMPLES = 80
_HINTS = {
    "Stability": "Overlap (Jaccard) with the most similar module in resamples; 1 is fully stable",
    "Host correlation": "Of its profile with its genes' expression. Near 1 or -1, PSI may only follow that",
    "Mean rank": "By three centralities within the module",
    "Stays": "Share of resamples in which it stays with this module",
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
        samples = analysed(network)
        choices = {_name(module): _module(step, samples, module) for module in shown.to_dicts()}
        blocks.append(Choice("Module", choices, "module"))
    if (overall := graph.enrichment.filter(module="network")).height:
        blocks += [Text("All genes with an event in the network", "heading"), *_enriched(step, overall)]
    found = f"Nodes that vary together form {counted(graph.modules.height, 'module')}"
    found += (
        f", {large.height} with {step.options['min_module_size']} or more nodes."
        if large.height < graph.modules.height
        else "."
    )
    if step.summary["enriched"] is not None:
        enriched = graph.enrichment.filter(pl.col("q") < 0.05, pl.col("module") != "network")
        found += f" Enriched terms or partners (q < 0.05) were found for {enriched['module'].n_unique() or 'none'}."
    yield Section(
        "Modules", blocks, [found], [*step.summary["notes"], *_doubts(graph, large)], *_methods(step)
    )


def _name(module: dict) -> str:
    leaders = ", ".join((module["key_regulators"] or "").split(", ")[:3])
    return f"{module['module']}: {counted(module['events'], 'event')}" + (f" ({leaders})" if leaders else "")


def _doubts(graph: GraphAnalysis, modules: pl.DataFrame) -> Iterator[str]:
    # Means over many genes correlate well on a faint shared trend, so the genes must also move a good way.
    swings = graph.module_profiles.group_by("module").agg(
        moves=pl.col("host_expression").std() >= pl.col("signed").std() / 3
    )
    follows = pl.col("moves") & (pl.col("host_correlation").abs() >= _FOLLOWS_HOSTS)
    for doubtful, problem in [
        (follows, "Splicing may only follow the host genes' expression in"),
        (pl.col("stability") < _UNSTABLE, "Resampling often breaks up"),
    ]:
        if numbers := sorted(modules.join(swings, "module", "left").filter(doubtful)["module"]):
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


def _module(step: Step[GraphAnalysis], samples: pl.DataFrame, module: dict) -> list[Block]:
    graph, number = step.result, module["module"]
    profile = graph.module_profiles.filter(module=number)
    figures = [_profile(profile, samples, signed) for signed in (True, False) if profile.height]
    terms = _enriched(step, graph.enrichment.filter(module=str(number)))
    beside = [replace(table, wide=False) for table in terms[:1]]
    return [*figures, _regulators(graph, module), *beside, *terms[1:]]


def _regulators(graph: GraphAnalysis, module: dict) -> Table:
    leaders = {name: place for place, name in enumerate((module["key_regulators"] or "").split(", "))}
    place = pl.coalesce(pl.col(name).replace_strict(leaders, default=None) for name in ("node", "gene"))
    members = (
        graph.nodes.filter("regulator", module=module["module"])
        .sort(place, "module_rank", "node", nulls_last=True)
        .with_columns(
            pl.col("module_rank").round(1),
            name=pl.coalesce("gene", "node"),
            kind=pl.col("kind").replace({"gene": "expression", "event": "its splicing"}),
        )
        .unique("name", keep="first", maintain_order=True)
    )
    headings = {"name": "Regulator", "kind": "Through", "module_rank": "Mean rank", "degree": "Edges"}
    rows = headed(members, headings | {"stability": "Stays"})
    title, caption = (
        f"Module {module['module']}: regulators",
        "The key regulators first, then the rest by centrality.",
    )
    return Table(title, caption, rows, "nodes.tsv", _HINTS, {"Regulator": "node"}, wide=False, most=100)


def _profile(profile: pl.DataFrame, samples: pl.DataFrame, signed: bool) -> Figure:
    number, names, timed = profile["module"][0], tuple(profile["sample"]), in_time(samples)
    own, hosts = profile["signed", "host_expression"] if signed else profile["absolute", "host_absolute"]
    psi: dict = {"x": names, "y": own.round(2), "name": "PSI", "marker": {"color": colour_of(number)}}
    traces = [psi | ({"mode": "lines+markers"} if timed else {"type": "bar"})]
    if hosts.null_count() < len(hosts):
        look = {
            "mode": "lines" if timed else "markers",
            "marker": {"size": 4, "color": INK},
            "line": {"width": 1},
        }
        traces.append({"x": names, "y": hosts.round(2), "name": "Host genes' expression", **look})
    caption = (
        "Mean scaled PSI, with events that oppose the main pattern turned over."
        if signed
        else "Mean absolute scaled PSI: how far its events are from their usual level."
    )
    axis = {"showgrid": False, "tickfont": {"size": 10}}
    # Long names, such as those of tissues, are the point of the figure, so each gets room.
    if spacious := len(names) <= _NAMED_SAMPLES and max(map(len, names)) > 10:
        axis |= {"dtick": 1, "tickangle": -45}
    layout = {"showlegend": True, "xaxis": axis, "shapes": dividers(samples)}
    title = f"Module {number}: {'signed' if signed else 'absolute'} profile"
    height = 440 if spacious else 300
    return Figure(title, caption, traces, "", "Standard deviations", layout, wide=spacious, height=height)


def _enriched(step: Step[GraphAnalysis], tests: pl.DataFrame) -> list[Table]:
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
            f"{tests.filter(chosen, pl.col('q') < 0.05).height or 'None'} at q < 0.05. A higher q may be chance.",
            headed(tests.filter(chosen), headings | {"genes": "Shared genes"}),
            "enrichment.tsv",
            _HINTS,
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
        f"Modules were found by {method}, with a modularity of {summary['modularity']:.2f}. "
        f"Nodes were ordered by their mean rank in {'' if paper else 'harmonic '}closeness, betweenness and PageRank"
        f"{'' if paper else '; regulators to which no event was attributed came last'}."
    )
    if summary["resamples"]:
        text += f" Modules and ranks were found again in each of {summary['resamples']} resampled networks."
    if summary["enriched"] is None:
        return text, [work]
    text += (
        f" The host genes of modules with {options['min_module_size']} or more nodes were tested for "
        f"enrichment in {listed(source['file'] for source in step.record['inputs'].values())} by Fisher's "
        "one-sided test, against all genes with an analysed event, for sets of "
        f"{options['min_term_size']:,} to {options['max_term_size']:,} genes, "
        "with control of the false discovery rate (Benjamini and Hochberg 1995)."
    )
    return text, [work, BENJAMINI]
