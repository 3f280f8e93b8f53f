"""Putting expression on a known scale."""

import numpy as np

from splicewire.errors import InputError
from splicewire.options.network import MAX_REGULATORS, ExpressionScale

_LARGEST_LOG = 30


def detect_scale(values: np.ndarray) -> ExpressionScale:
    """Whether genes x samples are counts, TPM-like or logged."""
    known = values[np.isfinite(values)]
    if known.min(initial=0) < 0:
        return "log"
    if (known == np.rint(known)).all():
        return "counts"
    if known.max() <= _LARGEST_LOG:
        return "log"
    # Estimated counts have fractions, but a whole transcriptome of them does not sum to a million as TPM does.
    totals = np.nansum(values, axis=0)
    estimated = (
        len(values) > MAX_REGULATORS and np.median(totals) > 2e6 and np.ptp(totals) > 0.01 * totals.max()
    )
    return "counts" if estimated else "linear"


def size_factors(counts: np.ndarray) -> np.ndarray:
    """Each sample's depth, with a geometric mean of 1: its median ratio to the genes' geometric means."""
    counts = np.nan_to_num(counts)
    totals = counts.sum(axis=0)
    factors = np.ones(len(totals))
    if (seen := totals > 0).any():
        logs = np.log(counts[:, seen][(counts[:, seen] > 0).all(axis=1)])
        # Shallow samples can leave too few genes that all of them have.
        depth = (
            np.median(logs - logs.mean(axis=1, keepdims=True), axis=0)
            if len(logs) >= 10
            else np.log(totals[seen])
        )
        factors[seen] = np.exp(depth - depth.mean())
    return factors


def linear_expression(values: np.ndarray, scale: ExpressionScale = "auto") -> np.ndarray:
    """Expression that is comparable between samples. Logs without negatives are taken for log2(1 + x)."""
    scale = _resolved(values, scale)
    if scale == "log":
        return np.exp2(values) - (0 if (values < 0).any() else 1)
    return values / size_factors(values) if scale == "counts" else values.astype(float)


def log_expression(values: np.ndarray, scale: ExpressionScale = "auto") -> np.ndarray:
    """log2(1 + x) of comparable expression; logged input is returned as it is."""
    scale = _resolved(values, scale)
    return values.astype(float) if scale == "log" else np.log2(1 + linear_expression(values, scale))


def _resolved(values: np.ndarray, scale: ExpressionScale) -> ExpressionScale:
    if scale in ("counts", "linear") and (values < 0).any():
        raise InputError(f'Expression has negative values, so its scale cannot be "{scale}".')
    return detect_scale(values) if scale == "auto" else scale
