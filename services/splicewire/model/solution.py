"""What the graphical lasso returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class GlassoFit:
    """A sparse precision matrix, with the evidence that it is the optimum."""

    precision: csr_array
    """Symmetric and positive definite, in float64."""
    error: float
    """An upper bound on how far the inverse of `precision` is from the optimality conditions."""
    sweeps: int
    """Passes over the block that needed most."""
    largest_block: int
    """Nodes in the largest connected block of abs(covariance) > penalty."""

    @property
    def edges(self) -> int:
        """Pairs of nodes with a nonzero entry."""
        return (self.precision.nnz - self.precision.shape[0]) // 2
