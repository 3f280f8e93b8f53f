"""The graphical lasso with a penalty per pair. docs/solver.md describes the method."""

from splicewire.glasso.solver.fit import TOLERANCE, graphical_lasso, lasso_from_profiles
from splicewire.glasso.solver.problem import MAX_BLOCK, MAX_NODES, MAX_PAIRS
from splicewire.glasso.solver.profiles import PairPenalty

__all__ = [
    "MAX_BLOCK",
    "MAX_NODES",
    "MAX_PAIRS",
    "TOLERANCE",
    "PairPenalty",
    "graphical_lasso",
    "lasso_from_profiles",
]
