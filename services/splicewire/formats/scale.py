"""Telling fractions from percentages."""

import numpy as np

ROUNDING = 1 + 1e-6  # SUPPA writes 1.0000000000000002


def is_percent(sizes: np.ndarray) -> bool:
    """Whether these values, none negative, are percentages as a whole.

    Many must exceed 1, and they must not pile up just below it, as they do where two scales are mixed.
    """
    positive, over_half, over_one, over_two = (
        np.count_nonzero(sizes > limit) for limit in (0, 0.5, ROUNDING, 2)
    )
    return bool(over_one > 0.4 * positive and over_half - over_one <= 4 * (over_one - over_two) + 10)
