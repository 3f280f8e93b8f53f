"""Batches and covariates: the directions among samples that are regressed out."""

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted

_CONFOUNDED = 0.8


def levels(column: pl.Series) -> np.ndarray:
    """A code for each distinct value. Each missing value gets one of its own."""
    codes = column.rank("dense").to_numpy().astype(float)
    missing = np.isnan(codes)
    codes[missing] = len(codes) + 1 + np.arange(missing.sum())
    return np.unique(codes, return_inverse=True)[1]


def nuisance_basis(samples: pl.DataFrame, adjust: tuple[str, ...]) -> tuple[np.ndarray, list[str]]:
    """Orthonormal columns that span the mean, `batch` and the named covariates, and notes on them."""
    columns, notes = [np.ones((samples.height, 1))], []
    for name in adjusted_columns(samples, adjust):
        column = samples[name]
        if column.has_nulls():
            lacking = quoted(samples.filter(column.is_null())["sample"])
            raise InputError(
                f'The sample sheet gives no "{name}" for {lacking}. Fill it in for every sample.'
            )
        numbers = column.cast(pl.Float64, strict=False)
        if name in ("batch", "subject", "series") or not np.isfinite(numbers.to_numpy()).all():
            columns.append(_indicators(column))
            if alone := samples.filter(column.is_unique())["sample"].to_list():
                notes.append(f'No other sample shares the "{name}" of {quoted(alone)}, so they add nothing.')
        else:
            columns.append(_standardised(numbers.to_numpy()))
        notes += _confounding(name, orthonormal(np.hstack([columns[0], columns[-1]])), samples)
    return orthonormal(np.hstack(columns)), notes


def adjusted_columns(samples: pl.DataFrame, adjust: tuple[str, ...]) -> list[str]:
    spelled = {name.lower(): name for name in samples.columns}
    wanted = [name.strip().lower() for names in adjust for name in names.split(",")]
    if unknown := [name for name in wanted if name not in spelled]:
        raise InputError(
            f"--adjust names {quoted(unknown)}, but the sample sheet has {quoted(samples.columns, 12)}."
        )
    batch = ["batch"] if has_values(samples, "batch") else []
    return list(dict.fromkeys(batch + [spelled[name] for name in wanted]))


def has_values(samples: pl.DataFrame, name: str) -> bool:
    return name in samples.columns and samples[name].null_count() < samples.height


def orthonormal(columns: np.ndarray) -> np.ndarray:
    basis, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, singular > 1e-8 * singular.max()]


def _indicators(column: pl.Series) -> np.ndarray:
    codes = levels(column)
    return (codes[:, None] == np.arange(codes.max() + 1)).astype(float)


def _standardised(values: np.ndarray) -> np.ndarray:
    return ((values - values.mean()) / (values.std() or 1))[:, None]


def _confounding(name: str, basis: np.ndarray, samples: pl.DataFrame) -> list[str]:
    notes = []
    for other in ("time", "series", "subject", "condition"):
        if other != name and has_values(samples, other):
            design = levels(samples[other])[:, None] if other == "time" else _indicators(samples[other])
            design = design - design.mean(axis=0)
            total = (design**2).sum()
            # Two equal batches that follow one another explain three quarters of an even time course.
            if (
                total > 0
                and ((basis.T @ design) ** 2).sum() > (0.7 if other == "time" else _CONFOUNDED) * total
            ):
                notes.append(
                    f'"{name}" is confounded with "{other}": removing it removes real differences too.'
                )
    return notes
