"""From a study to its network."""

from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import LimitError, OptionError
from splicewire.glasso.calibrate import Calibrated, calibrate, explain_emptiness
from splicewire.glasso.cohort import Cohort, Record, line_up
from splicewire.glasso.edges import Problem, edge_tables, resample_edges
from splicewire.glasso.null import null_table, null_tails
from splicewire.glasso.paper import paper_profiles
from splicewire.glasso.priors import match_priors
from splicewire.glasso.profiles import Profiles
from splicewire.glasso.regulation import regulation_table
from splicewire.glasso.representatives import representatives
from splicewire.glasso.robust import robust_profiles
from splicewire.glasso.solver.problem import check_nodes
from splicewire.model.columns import shaped
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix
from splicewire.model.network import REGULATION_COLUMNS, Network
from splicewire.model.study import Study
from splicewire.options.network import PAPER_PENALTIES, NetworkOptions
from splicewire.stats.blas import one_blas_thread
from splicewire.stats.covariates import adjusted_columns, has_values
from splicewire.work import Progress, silent


@one_blas_thread()
def fit_network(
    study: Study, options: NetworkOptions | None = None, *, progress: Progress = silent
) -> Network:
    """The network of a study's events and regulators, and each event's likely regulators.

    Data that support no network give one without edges, and `summary["notes"]` says why.
    """
    options = options or NetworkOptions()
    paper, record = options.preset == "paper", Record()
    if paper and options.adjust:
        raise OptionError("--adjust belongs to the default method; the paper's preset adjusts for nothing.")
    cohort = line_up(study, options, record)
    if paper:
        profiles = paper_profiles(cohort, options, record, progress)
    else:
        profiles = robust_profiles(cohort, study.reads, options, record, progress)
    standing = representatives(profiles, options.cluster_correlation, signed=paper, progress=progress)
    rows = np.unique(standing)
    check_nodes(len(rows))
    names = profiles.shown.rows
    record.drop(
        "events",
        "represented by another event of the gene",
        [names[row] for row in np.setdiff1d(np.arange(len(names)), rows)],
    )
    events = _event_table(study, profiles, standing)
    priors = match_priors(study.priors, cohort, profiles, events, record)

    nodes = profiles.take(rows)
    is_gene = np.arange(len(rows)) < nodes.regulators
    regulator = is_gene | np.array([gene in cohort.regulator_genes for gene in nodes.shown.genes])
    problem = Problem(nodes, regulator if paper else is_gene, priors.among(rows))
    tails, resampled, regulation = {}, None, pl.DataFrame(schema=REGULATION_COLUMNS)
    if profiles.design is None:
        penalties = (
            options.regulator_penalty or PAPER_PENALTIES[0],
            options.other_penalty or PAPER_PENALTIES[1],
        )
        chosen = Calibrated(penalties, problem.solve(penalties, options.threads, progress), [])
        record.notes.append("The paper's fixed penalties do not limit chance edges; the default preset does.")
    else:
        tails = null_tails(problem, options, progress)
        chosen = calibrate(problem, tails, options, progress)
        if chosen.penalties is None or chosen.fit is None:
            record.notes.insert(0, explain_emptiness(tails, len(cohort.analysed), profiles.design.freedom))
        elif options.resamples:
            try:
                resampled = resample_edges(
                    problem, chosen.penalties, chosen.fit.largest_block, options, progress
                )
            except LimitError:
                record.notes.append(
                    "Resamples of this network pass the solver's limits, so it has no stability."
                )
        regulation = regulation_table(profiles, priors, options.threads, progress)
    resamples = 0 if resampled is None else options.resamples
    edges, resampled_edges = edge_tables(nodes, regulator, chosen.fit, resampled, resamples)

    held_out: list[str] = (
        cohort.samples.filter(pl.col("knockdown").is_not_null())["sample"].to_list()
        if has_values(cohort.samples, "knockdown")
        else []
    )
    return Network(
        nodes=pl.DataFrame(
            {
                "node": nodes.shown.rows,
                "kind": np.where(is_gene, "gene", "event"),
                "gene": pl.Series(nodes.shown.genes).replace("", None),
                "regulator": regulator,
            }
        ),
        edges=edges,
        regulation=regulation,
        resampled_edges=resampled_edges,
        null=null_table(tails),
        profiles=Matrix(profiles.shown.values.round(5), names, cohort.analysed),
        imputed=Matrix(~profiles.observed, names, cohort.analysed),
        host_expression=_host_expression(cohort, profiles),
        events=events,
        samples=cohort.samples,
        held_out_psi=cohort.psi.select(names[profiles.regulators :], held_out) if len(held_out) else None,
        held_out_expression=_knocked_down(cohort).select(columns=held_out) if len(held_out) else None,
        summary=_summary(cohort, profiles, chosen, options, record)
        | {"nodes": len(rows), "edges": edges.height, "resamples": resamples},
    )


def _event_table(study: Study, profiles: Profiles, standing: np.ndarray) -> pl.DataFrame:
    """What is known of each event that passed the filters, and the node that stands for it."""
    names, count = pl.Series(profiles.shown.rows), profiles.regulators
    genes = pl.Series(profiles.shown.genes[count:]).replace("", None)
    table = pl.DataFrame({"event": names[count:], "gene": genes, "node": names[standing[count:]]})
    if study.events is not None:
        known = study.events.drop("gene", "node", strict=False).unique("event", keep="first")
        table = table.join(known, on="event", how="left", maintain_order="left")
    return shaped(table, EVENT_COLUMNS | {"node": pl.String})


def _host_expression(cohort: Cohort, profiles: Profiles) -> Matrix:
    found = {
        gene: cohort.find_gene(gene) for gene in sorted(set(profiles.shown.genes[profiles.regulators :]))
    }
    rows = {gene: cohort.logged.row_index[row] for gene, row in found.items() if row is not None}
    values = cohort.logged.select(columns=cohort.analysed).values[list(rows.values())]
    return Matrix(values.round(3), tuple(rows), cohort.analysed)


def _knocked_down(cohort: Cohort) -> Matrix:
    """The regulators, and any other gene that was knocked down."""
    depleted = (cohort.find_gene(gene) for gene in cohort.samples["knockdown"].drop_nulls())
    return cohort.logged.select(sorted({*cohort.linear.rows, *filter(None, depleted)}))


def _summary(
    cohort: Cohort, profiles: Profiles, chosen: Calibrated, options: NetworkOptions, record: Record
) -> dict[str, Any]:
    samples = cohort.samples.filter("analysed")
    modelled = profiles.design is not None
    return {
        "preset": options.preset,
        "samples": samples.height,
        "events_given": len(cohort.psi.rows),
        "events": len(profiles.scaled) - profiles.regulators,
        "regulators": profiles.regulators,
        "expression_scale": cohort.scale,
        "adjusted_for": adjusted_columns(samples, options.adjust) if modelled else [],
        "dependence": [
            name for name in ("time", "series", "subject") if modelled and has_values(samples, name)
        ],
        "penalties": chosen.penalties and dict(zip(("regulator", "other"), chosen.penalties, strict=True)),
        "optimality_error": chosen.fit and float(f"{chosen.fit.error:.2g}"),
        "chance": chosen.chance,
        "dropped": record.dropped,
        "notes": record.notes,
    }
