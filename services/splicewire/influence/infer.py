"""The influence step: from time courses to directed, signed networks between groups."""

from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.influence.default import FEWEST_TRANSITIONS, fit_default
from splicewire.influence.estimate import Estimate, correlation
from splicewire.influence.grouping import Grouping, group_enrichment, make_groupings
from splicewire.influence.null import ENOUGH_SERIES
from splicewire.influence.paper import fit_paper
from splicewire.influence.prepare import usable_rows, usable_samples
from splicewire.influence.timeline import Timeline, Transitions
from splicewire.model.influence import INFLUENCE_COLUMNS, Influences, TimeCourses
from splicewire.model.matrix import Matrix, require_distinct
from splicewire.options.influence import InfluenceOptions
from splicewire.stats.blas import one_blas_thread
from splicewire.stats.covariates import nuisance_basis
from splicewire.work import Progress, silent

_POOR_AGREEMENT = 0.2
_NETWORK = {"grouping": pl.String, "lag": pl.Float64}
_CONVERGENCE = {**_NETWORK, "added": pl.String, "amount": pl.Int64, "correlation": pl.Float64}
_SPARSENESS = {
    **_NETWORK,
    "groups": pl.Int64,
    "threshold": pl.Float64,
    "influences": pl.Int64,
    "expected": pl.Float64,
}


@one_blas_thread()
def infer_influence(
    courses: TimeCourses, options: InfluenceOptions | None = None, *, progress: Progress = silent
) -> Influences:
    """Find which groups of genes drive which. There is one network for each grouping and lag."""
    options = options or InfluenceOptions()
    notes: list[str] = []
    samples = usable_samples(courses, notes)
    expression, summary = usable_rows(courses.expression, samples, options, notes)
    timeline = Timeline.of(samples)
    intervals = _intervals(timeline, options)
    batches = np.empty((len(timeline.times), 0))
    if "batch" in samples.columns and options.preset == "default":
        basis, remarks = nuisance_basis(samples.select("sample", "series", "time", "batch"), ())
        batches, notes = timeline.average(basis.T), notes + remarks
    groupings = make_groupings(expression, courses.membership, options, notes, progress)
    names = [name for grouping in groupings for name in grouping.profiles.rows]
    require_distinct(names, "Groups")

    tables, convergence, sparseness, networks = [], [], [], []
    for grouping in groupings:
        values = timeline.average(grouping.profiles.values)
        count = values.shape[1]
        needed = min(count, options.subnetwork) + 1 if options.preset == "paper" else FEWEST_TRANSITIONS
        for lag, steps in _with_enough(intervals, needed, notes).items():
            if options.preset == "paper":
                filled = timeline.interpolate(values)
                estimate = fit_paper(filled[steps.before], filled[steps.after], options, progress)
            else:
                estimate = fit_default(timeline, values, batches, steps, lag, options, progress)
            tables.append(_table(estimate, grouping, lag))
            convergence += [(grouping.name, lag, *row) for row in estimate.convergence]
            sparseness += [(grouping.name, lag, count, *row) for row in estimate.sparseness]
            networks.append(
                {"grouping": grouping.name, "groups": count, "lag": lag, "observations": len(steps)}
                | _diagnostics(tables[-1])
                | estimate.summary
            )
    enrichment = group_enrichment(groupings, expression, courses.gene_sets, notes)
    series = int(timeline.series.max()) + 1
    notes += _verdict(networks, series, options)
    return Influences(
        influences=pl.concat(tables),
        groups=pl.concat(
            one.groups.select(pl.lit(one.name).alias("grouping"), pl.all()) for one in groupings
        ),
        members=pl.concat(
            one.members.select(pl.lit(one.name).alias("grouping"), pl.all()) for one in groupings
        ),
        profiles=Matrix(
            np.vstack([one.profiles.values for one in groupings]), tuple(names), expression.columns
        ),
        samples=samples,
        convergence=pl.DataFrame(convergence, _CONVERGENCE, orient="row"),
        sparseness=pl.DataFrame(sparseness, _SPARSENESS, orient="row"),
        enrichment=enrichment,
        summary={
            "preset": options.preset,
            "genes": len(expression.rows),
            "samples": samples.height,
            "series": series,
            **summary,
            "networks": networks,
            "notes": list(dict.fromkeys(notes)),
        },
    )


def _intervals(timeline: Timeline, options: InfluenceOptions) -> dict[float, Transitions]:
    """The transitions behind each network, by its lag."""
    steps = timeline.transitions()
    if not len(steps):
        raise InputError(
            'No series has two different times. Check the columns "series" and "time" of the sample sheet.'
        )
    if options.lags:
        return {lag: timeline.transitions(lag) for lag in sorted(options.lags)}
    if options.preset == "paper":
        return {float(lag): steps.take(steps.steps == lag) for lag in np.unique(steps.steps)}
    return {float(np.quantile(steps.steps, 0.5, method="lower")): steps}


def _with_enough(
    intervals: dict[float, Transitions], needed: int, notes: list[str]
) -> dict[float, Transitions]:
    enough = {lag: steps for lag, steps in intervals.items() if len(steps) >= needed}
    if not enough:
        advice = " The default preset pools steps of all lengths." if needed > FEWEST_TRANSITIONS else ""
        raise InputError(
            f"The data support no influences: a network needs {needed} pairs of time points, and the "
            f"best lag has {max(map(len, intervals.values()))}. Add series or times.{advice}"
        )
    if skipped := [f"{lag:g}" for lag in intervals if lag not in enough]:
        notes.append(
            f"Left out the lags with fewer than {needed} pairs of time points: {quoted(skipped, 6)}."
        )
    return enough


def _table(estimate: Estimate, grouping: Grouping, lag: float) -> pl.DataFrame:
    names = pl.Series(grouping.profiles.rows)
    sources, targets = np.divmod(np.arange(len(names) ** 2), len(names))
    table = pl.DataFrame(
        {"source": names.gather(sources), "target": names.gather(targets)}
        | {name: pl.Series(matrix.T.ravel(), nan_to_null=True) for name, matrix in estimate.matrices.items()}
    ).with_columns(lag=lag, grouping=pl.lit(grouping.name))
    return table.select(
        pl.col(name).cast(kind) if name in table.columns else pl.lit(None, kind).alias(name)
        for name, kind in INFLUENCE_COLUMNS.items()
    ).sort("score", descending=True, maintain_order=True)


def _diagnostics(table: pl.DataFrame) -> dict[str, Any]:
    """Of the influences between different groups: how many are kept, and how they differ from the rest."""
    table = table.filter(pl.col("source") != pl.col("target"))
    kept, dropped = table.filter("kept"), table.filter(~pl.col("kept"))
    found: dict[str, Any] = {"kept": kept.height}
    for name, part in (("agreement", table), ("agreement_of_kept", kept)):
        found[name] = correlation(part["first_estimate"].to_numpy(), part["second_estimate"].to_numpy())
    for name, part in (("kept", kept), ("dropped", dropped)):
        found |= {
            f"mean_size_of_{name}": part["influence"].abs().mean(),
            f"mean_sd_of_{name}": part["sd"].mean(),
        }
    return found


def _verdict(networks: list[dict[str, Any]], series: int, options: InfluenceOptions) -> list[str]:
    if options.preset == "paper":
        return ["The published rule does not control false influences: it keeps many even in pure noise."]
    notes = [
        f"The data support no influence among {network['groups']:,} groups at an FDR of {options.fdr:g}: "
        f"{network['observations']:,} transitions cannot tell any from chance, or from what all series "
        "share. The scores are leads only. More series, under different perturbations, help most."
        for network in networks
        if not network["kept"]
    ]
    notes += [
        f"The two halves of the data do not confirm each other on the influences kept among "
        f"{network['groups']:,} groups (correlation {agreement:.2f}). More series would test them."
        for network in networks
        if (agreement := network["agreement_of_kept"]) is not None and agreement < _POOR_AGREEMENT
    ]
    if series < ENOUGH_SERIES:
        notes.append(f"With {series} series the null has few permutations, so the FDR is rough.")
    return notes
