"""Telling fractions from percentages."""

import numpy as np

ROUNDING = 1 + 1e-6  # SUPPA writes 1.0000000000000002


def is_percent(values: np.ndarray, share: float) -> bool:
    """Whether more than this share of the values that are not zero exceed 1 in size."""
    sizes = np.abs(values)
    return bool(np.count_nonzero(sizes > ROUNDING) > share * np.count_nonzero(sizes > 0))
