"""The result of the validation step, and the table that it takes."""

from dataclasses import dataclass

import polars as pl

from splicewire.model.matrix import Matrix
from splicewire.model.result import Result, stored

# Knock-down minus control. The event's coordinates may follow, under the names of EVENT_COLUMNS.
KNOCKDOWN_COLUMNS = {"regulator": pl.String, "event": pl.String, "delta_psi": pl.Float64}

VALIDATION_COLUMNS = {
    "regulator": pl.String,
    "targets": pl.Int64,
    "auroc": pl.Float64,
    "wilcoxon_p": pl.Float64,
    "p": pl.Float64,  # calibrated on the other knock-downs; null where there are too few
    "q": pl.Float64,
    "auroc_control": pl.Float64,  # the same targets' mean in the other knock-downs
    "sign_agreement": pl.Float64,
    "sign_control": pl.Float64,  # the same signs' mean agreement with the other knock-downs
    "sign_p": pl.Float64,
    "depletion": pl.Float64,  # log2 change of the gene itself; known for samples of the sheet only
}
# Every knock-down, tested or not.
CHECK_COLUMNS = {
    "regulator": pl.String,
    "events": pl.Int64,
    "targets": pl.Int64,
    "tested": pl.Boolean,
    "depletion": pl.Float64,
    "depleted": pl.Boolean,
}
TARGET_COLUMNS = {
    "regulator": pl.String,
    "event": pl.String,
    "delta_psi": pl.Float64,
    "effect": pl.Float64,
    "expected_sign": pl.Int64,  # of delta_psi; null where the network gives none
    "agrees": pl.Boolean,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Validation(Result):
    """A network against knock-downs. The summary has "combined_p", "tested" and "validated" (q < 0.1).

    Attributes:
        tests: one row for each regulator with enough measured targets, the surest first.
        targets: each predicted target that its regulator's knock-down measured.
        changes: delta PSI, events by knock-down. Both are named as in the network, where it has them.
        effects: the same as the Wilcoxon test sees it: absolute, scaled for each event, and missing
            in the regulator's own gene.
    """

    tests: pl.DataFrame = stored("validation.tsv")
    checks: pl.DataFrame = stored("knockdown_checks.tsv")
    targets: pl.DataFrame = stored("knockdown_targets.tsv")
    changes: Matrix = stored("knockdown_changes.tsv", rows="event")
    effects: Matrix = stored("knockdown_effects.tsv", rows="event")
