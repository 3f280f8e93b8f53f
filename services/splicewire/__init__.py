"""Find which RNA-binding proteins regulate which exons.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "quantify": "quantification.quantify",
    "fit_network": "glasso.network",
    "graphical_lasso": "glasso.solver",
    "analyse_graph": "graph.analyse",
    "validate": "validation.validate",
    "find_targets": "targets.find",
    "infer_influence": "influence.infer",
    "Client": "rpc.client",
    "Matrix": "model.matrix",
    "Study": "model.study",
    "Network": "model.network",
    "Measurements": "model.quantification",
    "TargetEvidence": "model.targets",
    "TimeCourses": "model.influence",
    "QuantifyOptions": "options.quantify",
    "NetworkOptions": "options.network",
    "GraphOptions": "options.graph",
    "ValidateOptions": "options.validate",
    "TargetsOptions": "options.targets",
    "InfluenceOptions": "options.influence",
    "SplicewireError": "errors",
    "InputError": "errors",
    "ConvergenceError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'splicewire' has no attribute {name!r}")
    return getattr(import_module(f"splicewire.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
