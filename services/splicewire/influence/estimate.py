"""What either method finds for one grouping and one lag."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Estimate:
    """One network and its diagnostics.

    Attributes:
        matrices: targets x sources, named as the columns of influences.tsv.
        convergence: what was added ("observations" or "draws"), how much, and the correlation reached.
        sparseness: a threshold on the score, the influences above it, and those expected by chance.
    """

    matrices: dict[str, np.ndarray]
    convergence: list[tuple[str, int, float | None]]
    sparseness: list[tuple[float, int, float | None]]
    summary: dict[str, Any]


def correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    """Pearson's, over all entries; None if either side has no spread or a gap."""
    if first.size < 2 or not (first.std() > 0 and second.std() > 0):
        return None
    return float(np.corrcoef(first.ravel(), second.ravel())[0, 1])
