"""What a report is made from."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from splicewire.model.graph import GraphAnalysis
from splicewire.model.influence import Influences
from splicewire.model.network import Network
from splicewire.model.quantification import Quantification
from splicewire.model.result import Result
from splicewire.model.targets import Targets
from splicewire.model.validation import Validation

AnyResult = TypeVar("AnyResult", bound=Result)


@dataclass(frozen=True)
class Step(Generic[AnyResult]):
    """A step's result, and its section of summary.json: the version, options and inputs that made it."""

    result: AnyResult
    record: dict[str, Any]

    @property
    def options(self) -> dict[str, Any]:
        return self.record["options"]

    @property
    def summary(self) -> dict[str, Any]:
        return self.result.summary


@dataclass(frozen=True, kw_only=True)
class Results:
    """Any subset of the steps. `graph` and `validate` belong to `network`, which was fitted on `quantify`."""

    quantify: Step[Quantification] | None = None
    network: Step[Network] | None = None
    graph: Step[GraphAnalysis] | None = None
    validate: Step[Validation] | None = None
    targets: tuple[Step[Targets], ...] = ()
    influence: tuple[Step[Influences], ...] = ()
    notes: tuple[str, ...] = ()  # on how these were put together

    def records(self) -> list[tuple[str, dict[str, Any]]]:
        """Each step's name, with its section of summary.json."""
        single = [(name, getattr(self, name)) for name in ("quantify", "network", "graph", "validate")]
        several = [(name, step) for name in ("targets", "influence") for step in getattr(self, name)]
        return [(name, step.record) for name, step in single + several if step]
