"""The validation step: do knock-downs move the targets that the network predicts?"""

from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import quoted
from splicewire.model.columns import shaped
from splicewire.model.genes import resolve_genes
from splicewire.model.links import adjacent_targets, attributed_targets, event_hosts, gene_aliases
from splicewire.model.matrix import Matrix
from splicewire.model.network import Network
from splicewire.model.validation import CHECK_COLUMNS, TARGET_COLUMNS, VALIDATION_COLUMNS, Validation
from splicewire.options.validate import ValidateOptions
from splicewire.stats.fdr import benjamini_hochberg
from splicewire.validation import statistics
from splicewire.validation.changes import from_samples, from_table, places
from splicewire.work import Progress, silent

VALIDATED_Q = 0.1
DEPLETED_SHARE = 0.75  # of the controls' expression, at most
_FEW_KNOCKDOWNS = 6
_STAGE = "Testing against knock-downs"


def validate(
    network: Network,
    knockdowns: Any = None,
    options: ValidateOptions | None = None,
    *,
    progress: Progress = silent,
) -> Validation:
    """Test each knocked-down regulator's predicted targets.

    Args:
        knockdowns: a table of `regulator`, `event` and `delta_psi`, and optionally the events' coordinates.
            Without it, the samples that the network held out are used.
    """
    options = options or ValidateOptions()
    preset = options.preset or network.summary.get("preset", "default")
    is_paper = preset == "paper"
    min_targets = options.min_targets or (10 if is_paper else 5)
    min_change = (0.05 if is_paper else 0) if options.min_change is None else options.min_change
    progress(_STAGE, 0)
    changes, depletion, notes = (
        from_samples(network)
        if knockdowns is None
        else from_table(network, knockdowns, lambda: progress(_STAGE, 0))
    )
    if knockdowns is not None and network.held_out_psi is not None:
        notes.append("The knock-downs that were given are used in place of the samples marked in the sheet.")
    delta = _comparable(network, changes, min_change, linked_only=is_paper)
    sizes = np.abs(delta.values)
    effects = statistics.scaled_effects(sizes)

    # A network fitted by the paper's method has no probabilities, whichever way it is validated.
    by_edges = is_paper or (network.summary.get("preset") == "paper" and network.regulation.is_empty())
    predicted = (
        adjacent_targets(network) if by_edges else attributed_targets(network, options.target_probability)
    )
    pairs = _measured_pairs(predicted, delta, effects)
    chosen = pairs.filter(pl.len().over("regulator") >= min_targets)
    names, sets = [], []
    for (name,), group in chosen.group_by("regulator", maintain_order=True):
        names.append(name)
        sets.append(
            statistics.TargetSet(
                group["row"].to_numpy(), group["expected_sign"].to_numpy(), group.item(0, "column")
            )
        )
    results: dict[str, Any] = {"regulator": pl.Series(names, dtype=pl.String)}
    steps = [(statistics.wilcoxon, effects), (statistics.calibrated, sizes), (statistics.signs, delta.values)]
    for done, (test, values) in enumerate(steps, 1):
        progress(_STAGE, done / 4)
        results |= test(values, sets)

    checks = _checks(delta, depletion, pairs, min_targets)
    tests = pl.DataFrame(results).join(checks, on="regulator")
    tests = shaped(tests.with_columns(q=benjamini_hochberg(tests["p"])), VALIDATION_COLUMNS)
    tests = tests.sort("p", "wilcoxon_p", "regulator", nulls_last=True)
    progress(_STAGE, 1)
    summary = {
        "preset": preset,
        "targets_from": "edges" if by_edges else "regulation",
        "knockdowns": len(delta.columns),
        "events": len(delta.rows),
        "tested": tests.height,
        "validated": tests.filter(pl.col("q") < VALIDATED_Q).height,
        "combined_p": statistics.combined_p(tests["wilcoxon_p"].to_numpy()),
        **_sign_summary(tests),
        "notes": notes + _notes(tests, checks, predicted, min_targets),
    }
    return Validation(
        summary=summary,
        tests=tests,
        checks=checks,
        targets=shaped(pairs.filter(pl.col("column") >= 0), TARGET_COLUMNS),
        changes=changes,
        effects=Matrix(effects, delta.rows, delta.columns),
    )


def _comparable(network: Network, changes: Matrix, min_change: float, *, linked_only: bool) -> Matrix:
    """The events that enter the tests, without what a knock-down does to its own gene."""
    hosts = pl.DataFrame({"event": changes.rows}, schema={"event": pl.String})
    hosts = hosts.join(event_hosts(network), on="event", how="left", maintain_order="left")
    own = resolve_genes(hosts["gene"], changes.columns, gene_aliases(network)).fill_null("").to_numpy()
    values = np.where(own[:, None] == np.array(changes.columns, dtype=object), np.nan, changes.values)
    kept = np.count_nonzero(np.abs(values) >= min_change, axis=1) > 0
    if linked_only:
        kept &= (
            hosts["event"]
            .is_in(pl.concat([network.edges["source"], network.edges["target"]]).implode())
            .to_numpy()
        )
    return Matrix(values[kept], tuple(hosts.filter(kept)["event"]), changes.columns)


def _measured_pairs(predicted: pl.DataFrame, delta: Matrix, effects: np.ndarray) -> pl.DataFrame:
    """TARGET_COLUMNS, `row` and `column`. A regulator that was not knocked down has column -1."""
    pairs = predicted.filter(pl.col("event").is_in(pl.Series(delta.rows, dtype=pl.String).implode()))
    index = {name: place for place, name in enumerate(delta.columns)}
    rows = places(pairs["event"], delta.rows)
    columns = np.array([index.get(name, -1) for name in pairs["regulator"]], dtype=int)
    pairs = pairs.with_columns(
        row=rows,
        column=columns,
        delta_psi=delta.values[rows, columns],
        effect=effects[rows, columns],
        expected_sign=-pl.col("sign").replace(0, None),  # less of an activator means less inclusion
    )
    agrees = pl.when(pl.col("delta_psi") != 0).then(pl.col("delta_psi") * pl.col("expected_sign") > 0)
    return pairs.filter((pl.col("column") < 0) | pl.col("delta_psi").is_not_nan()).with_columns(agrees=agrees)


def _checks(delta: Matrix, depletion: np.ndarray, pairs: pl.DataFrame, min_targets: int) -> pl.DataFrame:
    table = pl.DataFrame(
        {
            "regulator": delta.columns,
            "events": np.count_nonzero(~np.isnan(delta.values), axis=0),
            "targets": np.bincount(pairs["column"].to_numpy() + 1, minlength=len(delta.columns) + 1)[1:],
            "depletion": pl.Series(depletion, nan_to_null=True),
        }
    )
    table = table.with_columns(
        tested=pl.col("targets") >= min_targets, depleted=pl.col("depletion") <= np.log2(DEPLETED_SHARE)
    )
    return shaped(table, CHECK_COLUMNS)


def _sign_summary(tests: pl.DataFrame) -> dict[str, Any]:
    """Means over regulators, and the standard error of their difference."""
    margin = pl.col("sign_agreement") - pl.col("sign_control")
    both = tests.drop_nulls(["sign_agreement", "sign_control"])
    means = both.select(
        pl.col("sign_agreement", "sign_control").mean(), sign_error=margin.std() / pl.len().sqrt()
    )
    return means.row(0, named=True)


def _notes(tests: pl.DataFrame, checks: pl.DataFrame, predicted: pl.DataFrame, min_targets: int) -> list[str]:
    notes, count = [], checks.filter(pl.col("events") > 0).height
    if failed := checks.filter(~pl.col("depleted"))["regulator"].to_list():
        notes.append(
            f"Not depleted in their own knock-down samples: {quoted(failed, 10)}. Each keeps over "
            f"{DEPLETED_SHARE:.0%} of the controls' expression; check the labels in the sheet."
        )
    if checks["depletion"].null_count() < checks.height and (
        unknown := checks.filter(pl.col("depletion").is_null())["regulator"].to_list()
    ):
        notes.append(f"Depletion could not be checked, for want of their expression: {quoted(unknown, 10)}.")
    if tests.is_empty():
        notes.append(
            f"Nothing was tested: no knocked-down gene ({quoted(checks['regulator'])}) has {min_targets} "
            "measured targets. The network has targets for "
            f"{quoted(predicted['regulator'].unique().sort()) or 'no gene'}."
        )
    elif lacking := tests.filter(pl.col("p").is_null())["regulator"].to_list():
        notes.append(
            f"Too few knock-downs measure the targets of {quoted(lacking)} to calibrate a test, so p and q "
            "are missing. The Wilcoxon p cannot stand in: exons that respond to any knock-down pass it too."
        )
    elif count < _FEW_KNOCKDOWNS:
        notes.append(
            f"{count} knock-downs are too few to calibrate small p values by counting, so they rest on a t "
            "distribution. More knock-downs, of any gene, make them surer."
        )
    return notes
