"""False discovery rates."""

import numpy as np
from numpy.typing import ArrayLike


def benjamini_hochberg(p: ArrayLike, tests: int | None = None) -> np.ndarray:
    """The q of each p, in its shape. NaN is no test. `tests` also counts those left out for a p of 1."""
    values = np.asarray(p, dtype=float)
    flat = values.ravel()
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))]
    scaled = flat[order] * (tests or len(order)) / np.arange(1, len(order) + 1)
    q = np.full(flat.shape, np.nan)
    q[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q.reshape(values.shape)
