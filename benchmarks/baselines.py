"""Other ways to score regulator-event pairs. Each gives events x regulators, signed where it can be."""

import numpy as np

from splicewire.stats.design import rescaled
from splicewire.work import in_threads


def standardised(values):
    return rescaled(np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True)))


def correlation(psi, expression):
    return standardised(psi) @ standardised(expression).T


def ridge(psi, expression):
    """With the penalty that leave-one-out cross-validation chooses for each event."""
    from sklearn.linear_model import RidgeCV

    model = RidgeCV(alphas=np.logspace(-1, 2, 7), alpha_per_target=True)
    return model.fit(standardised(expression).T, standardised(psi).T).coef_


def extra_trees(psi, expression):
    """GENIE3's method: importances in 100 extremely randomised trees, each split among sqrt(k) regulators."""
    from sklearn.ensemble import ExtraTreesRegressor

    def importances(row):
        seen = np.isfinite(row)
        forest = ExtraTreesRegressor(100, max_features="sqrt", random_state=0)
        return forest.fit(expression.T[seen], row[seen]).feature_importances_

    return np.array(list(in_threads(importances, psi)))


def as_grid(pairs, events, regulators):
    """Rows of (regulator, event, value) as events x regulators, 0 elsewhere."""
    rows, columns = ({name: place for place, name in enumerate(names)} for names in (events, regulators))
    grid = np.zeros((len(rows), len(columns)))
    for regulator, event, value in pairs:
        if event in rows and regulator in columns:
            grid[rows[event], columns[regulator]] = value
    return grid
