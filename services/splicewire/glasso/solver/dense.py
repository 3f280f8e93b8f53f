"""A problem given as whole matrices. One read of each both checks and screens them."""

from typing import Any

import numpy as np

from splicewire.compiled import summing_kernel
from splicewire.errors import InputError
from splicewire.glasso.solver.control import Control, spans
from splicewire.glasso.solver.problem import MARGIN, Pairs, check_nodes, gather, scale_of

_ROWS_PER_TASK = 256
_ASYMMETRY = 1e-6  # of the scale: more than rounding in single precision leaves


def as_numbers(values: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
        if array.dtype.kind == "c":
            raise TypeError("some are complex")
        return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} must hold real numbers only: {error}.") from None


def _by_rows(matrix: np.ndarray) -> np.ndarray:
    """A symmetric matrix in row order, uncopied if possible; read-only, so that one compilation serves all."""
    view = np.ascontiguousarray(matrix.T if matrix.flags.f_contiguous else matrix).view()
    view.flags.writeable = False
    return view


@summing_kernel
def _scan(
    covariance: np.ndarray,
    penalty: np.ndarray,
    scale: np.ndarray,
    probe: np.ndarray,
    span: tuple[int, int],
    skew: np.ndarray,
    found: np.ndarray,
) -> int:
    """List the watched pairs of these rows below the diagonal, and add their part of (M - M') @ probe to `skew`.

    M mixes the two matrices. The product is zero if both are symmetric and finite, and takes no read across
    rows. A negative penalty gives a negative count.
    """
    count = 0
    for row in range(span[0], span[1]):
        covariances, penalties = covariance[row], penalty[min(row, len(penalty) - 1)]
        along, negative, own, margin = 0.0, 0, probe[row], MARGIN * scale[row]
        for column in range(len(scale)):
            mixed = covariances[column] + 0.7390851 * penalties[column]
            along += mixed * probe[column]
            skew[column] -= mixed * own
            negative += penalties[column] < 0
        skew[row] += along
        if negative:
            return -1
        for first in range(0, row, 64):
            columns = range(np.uint64(first), np.uint64(min(first + 64, row)))
            close = 0
            for at in columns:
                close += penalties[at] - abs(covariances[at]) < margin * scale[at]
            if close:
                for at in columns:
                    found[count, 0], found[count, 1] = row, at
                    count += penalties[at] - abs(covariances[at]) < margin * scale[at]
    return count


class DenseProblem:
    def __init__(self, covariance: Any, penalty: Any) -> None:
        shape = getattr(covariance, "shape", None) or as_numbers(covariance, "covariance").shape
        if len(shape) != 2 or shape[0] != shape[1]:
            raise InputError(f"The covariance must be a square matrix, but its shape is {shape}.")
        check_nodes(shape[0])
        self.covariance = as_numbers(covariance, "covariance")
        given = as_numbers(penalty, "penalty")
        if given.ndim and given.shape != shape:
            raise InputError(
                f"The penalty must be a number or of shape {shape}, but its shape is {given.shape}."
            )
        if not given.ndim and not 0 <= given < np.inf:
            raise InputError(f"The penalty is {given}, but must be finite and not negative.")
        self.penalty_rows = _by_rows(given) if given.ndim else _by_rows(np.full(shape[0], given))[None]
        self.penalty = np.broadcast_to(given, shape)
        self.variance = self.covariance.diagonal()
        self.scale = scale_of(self.variance, self.penalty.diagonal())

    def look_up(self, rows: np.ndarray, columns: np.ndarray) -> Pairs:
        unit = self.scale[rows] * self.scale[columns]
        return Pairs(rows, columns, self.covariance[rows, columns] / unit, self.penalty[rows, columns] / unit)

    def watched(self, control: Control) -> Pairs:
        nodes = len(self.scale)
        probe = np.random.default_rng(0).uniform(1, 2, nodes) / self.scale
        covariance = _by_rows(self.covariance)
        skews: list[np.ndarray] = []

        def scan(span: tuple[int, int]) -> Pairs:
            skew, found = np.zeros(nodes), np.empty(((span[1] - span[0]) * span[1], 2), np.int32)
            count = _scan(covariance, self.penalty_rows, self.scale, probe, span, skew, found)
            if count < 0 or not np.isfinite(skew).all():
                for rows in tasks:
                    self._check_values(rows)
            skews.append(skew)
            return self.look_up(*found[:count].T.copy())

        tasks = spans(nodes, _ROWS_PER_TASK)
        pairs = gather(control.each(scan, tasks))
        with np.errstate(invalid="ignore", over="ignore"):
            suspect = not (np.abs(sum(skews)) <= _ASYMMETRY / 100 * self.scale).all()
        if suspect:
            control.map(self._check_symmetry, tasks)
        return pairs

    def _check_values(self, span: tuple[int, int]) -> None:
        rows = slice(*span)
        _refuse(self.penalty[rows] < 0, span, "penalty", self.penalty, "must not be negative")
        for name, matrix in ("covariance", self.covariance), ("penalty", self.penalty):
            _refuse(~np.isfinite(matrix[rows]), span, name, matrix, "must be finite")

    def _check_symmetry(self, span: tuple[int, int]) -> None:
        rows = slice(*span)
        unit = np.outer(self.scale[rows], self.scale)
        for name, matrix in ("covariance", self.covariance), ("penalty", self.penalty):
            uneven = np.abs(matrix[rows] - matrix[:, rows].T) > _ASYMMETRY * (unit + np.abs(matrix[rows]))
            _refuse(uneven, span, name, matrix, "differs across the diagonal. The matrix must be symmetric")


def _refuse(wrong: np.ndarray, span: tuple[int, int], name: str, matrix: np.ndarray, fault: str) -> None:
    if wrong.any():
        row, column = np.argwhere(wrong)[0] + (span[0], 0)
        raise InputError(
            f"The {name} between nodes {row} and {column} (counting from 0) "
            f"is {matrix[row, column]:g}, but {fault}."
        )
