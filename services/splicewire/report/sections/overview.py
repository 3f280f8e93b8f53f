"""The network's verdict, and its top regulators."""

from collections.abc import Iterator

import polars as pl

from splicewire.model.network import Network
from splicewire.report.blocks import BLUE, GREY, Block, Figure, Section, Table, headed
from splicewire.report.methods import network_methods
from splicewire.report.results import Results
from splicewire.report.words import counted, listed

_SHOWN = 12
_FEW_SAMPLES = 30
_LIKELY = (pl.col("probability") >= 0.5) & ~pl.col("same_gene")


def sections(results: Results) -> Iterator[Section]:
    if not results.network:
        return
    network = results.network.result
    ranking = _ranking(results, network)
    yield Section(
        "Top regulators",
        _blocks(ranking, results.graph is not None) if ranking.height else (),
        _findings(network, ranking),
        _limits(results, network),
        *network_methods(results.network),
    )


def _ranking(results: Results, network: Network) -> pl.DataFrame:
    """The graph step's ranking; without it, regulators by the events that they explain or touch."""
    if results.graph:
        table = results.graph.result.key_regulators.drop("node")
    else:
        genes, events = (network.nodes.filter(kind=kind)["node"].implode() for kind in ("gene", "event"))
        table = (
            network.edges.filter(
                pl.col("source").is_in(genes), pl.col("target").is_in(events), ~pl.col("same_gene")
            )
            .group_by(regulator="source")
            .len("targets")
            .join(
                network.regulation.filter(_LIKELY).group_by("regulator").len("attributed"),
                "regulator",
                "left",
            )
            .fill_null(0)
            .sort("attributed", "targets", "regulator", descending=[True, True, False])
            .with_row_index("rank", 1)
        )
    if results.validate:
        table = table.join(
            results.validate.result.tests["regulator", "q"], "regulator", "left", maintain_order="left"
        )
    if network.summary["preset"] == "paper":
        table = table.drop("attributed")
    symbols = network.nodes.filter(kind="gene").filter(pl.col("gene").is_unique()).drop_nulls("gene")
    return table.with_columns(pl.col("regulator").replace(symbols["node"], symbols["gene"]))


def _findings(network: Network, ranking: pl.DataFrame) -> list[str]:
    summary = network.summary
    study = (
        f"{counted(summary['events'], 'variable event')} and {counted(summary['regulators'], 'candidate regulator')} "
        f"were analysed in {counted(summary['samples'], 'sample')}."
    )
    if not summary["edges"]:
        return ["No network was found in these data.", study, *_attributions(network)]
    ends = pl.concat([network.edges["source"], network.edges["target"]]).implode()
    linked = network.nodes.filter(pl.col("node").is_in(ends))
    events, genes = (linked.filter(kind=kind).height for kind in ("event", "gene"))
    found = [
        f"A network of {counted(summary['edges'], 'edge')} joins {counted(events, 'splicing event')} "
        f"and {counted(genes, 'regulator')}.",
        study,
    ]
    if summary["chance"]:
        direct, total = summary["chance"][0], sum(kind["expected"] for kind in summary["chance"])
        found.append(
            f"{direct['edges']:,} of the edges join a regulator to another gene's event, and "
            f"{_about(direct['expected'])} of those would be expected by chance ({_about(total)} in the whole network)."
        )
    if ranking.height:
        found.append(f"The top-ranked regulators are {listed(ranking['regulator'].head(5))}.")
    return [*found, *_attributions(network)]


def _attributions(network: Network) -> Iterator[str]:
    if (likely := network.regulation.filter(_LIKELY)).height:
        sure = likely.filter(pl.col("probability") >= 0.9)["event"].n_unique()
        yield (
            f"A likely regulator (probability 0.5 or more) can be named for "
            f"{counted(likely['event'].n_unique(), 'event')}; for {sure:,} it is 0.9 or more."
        )


def _about(expected: float) -> str:
    return f"about {expected:,.0f}" if expected >= 1 else "fewer than one"


def _limits(results: Results, network: Network) -> list[str]:
    summary = network.summary
    limits = [*summary["notes"], *results.notes]
    if summary["edges"]:
        meaning = (
            "A probability says which regulator best explains an event in this cohort."
            if network.regulation.height
            else "An edge says that two profiles vary together in this cohort."
        )
        limits.append(f"{meaning} Binding and knock-downs are what make it a finding.")
        lacking = {
            "binding data": not results.targets and network.regulation["prior"].is_null().all(),
            "knock-downs": not results.validate,
        }
        if absent := [what for what, lacks in lacking.items() if lacks]:
            limits[-1] += f" This report has no {' and no '.join(absent)}."
        limits.append(
            "Only the candidates' RNA levels were seen. A regulator that is not among them, or is controlled "
            "as a protein, is missed, and a co-expressed one may take its place."
        )
        if summary["preset"] != "paper" and not (summary["adjusted_for"] or summary["dependence"]):
            limits.append(
                "The samples were taken to be independent. If they share batches, donors or a time course, "
                "say so in a sample sheet: otherwise more edges are spurious than estimated."
            )
        if not results.graph:
            limits.append("Modules and rank intervals are absent until `splicewire graph` has run.")
    if summary["samples"] < _FEW_SAMPLES:
        limits.append(f"With {summary['samples']} samples, only strong effects can be told from chance.")
    if (share := float(network.imputed.values.mean())) >= 0.05:
        limits.append(f"{share:.0%} of the analysed values were missing, and were imputed.")
    return limits


def _blocks(ranking: pl.DataFrame, central: bool) -> list[Block]:
    top = ranking.head(_SHOWN)
    trace = {"y": top["regulator"], "customdata": top["regulator"], "marker": {"color": BLUE}}
    layout = {"yaxis": {"autorange": "reversed", "dtick": 1}}
    resampled = "rank_low" in top and not top["rank_low"].has_nulls()
    if resampled:
        reach = {"array": top["rank_high"] - top["rank"], "arrayminus": top["rank"] - top["rank_low"]}
        trace |= {"x": top["rank"], "mode": "markers", "marker": {"color": BLUE, "size": 9}}
        trace |= {"error_x": {**reach, "color": GREY, "width": 3}, "hovertemplate": "%{y}: rank %{x}"}
        caption = "Bars hold the rank in 90% of resamples. Where they overlap, the order is uncertain."
        axis = "Rank among regulators (1 is the most central)"
    else:
        trace |= {
            "x": top["targets"],
            "type": "bar",
            "orientation": "h",
            "hovertemplate": "%{y}: %{x} events",
        }
        caption, axis = (
            "In the order of their rank. This run has no resamples, and so no intervals.",
            "Events with an edge to the regulator",
        )
    headings = {
        "regulator": ("Regulator", ""),
        "rank": ("Rank", "By centrality in the network" if central else "By events explained, then linked"),
        "range": ("90% range", "The rank in the middle 90% of resamples"),
        "attributed": ("Explains", "Events of other genes that it drives with a probability of 0.5 or more"),
        "targets": ("Linked to", "Events of other genes that have an edge to it"),
        "module": ("Module", ""),
        "q": ("Knock-down q", "Below 0.1, its own knock-down confirms its targets"),
    }
    if resampled:
        ranking = ranking.with_columns(range=pl.format("{} to {}", "rank_low", "rank_high"))
    return [
        Figure("The leading regulators", caption, [trace], axis, "", layout, "node", height=370),
        Table(
            "All ranked regulators",
            "Click a name for its targets. Hover over a heading for its meaning.",
            headed(ranking, {name: title for name, (title, _) in headings.items()}),
            "key_regulators.tsv",
            dict(headings.values()),
            {"Regulator": "node", "Module": "module"},
            wide=False,
            most=ranking.height,
        ),
    ]
