"""The one table of services. The server's handlers and the client's methods are derived from it.

A request's fields are its operation's parameters, by name, and a response holds `progress` and the result.
"""

import re
import typing
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import splicewire
from splicewire.errors import OptionError


@dataclass(frozen=True)
class Method:
    """`service` names the file in protos/splicewire/v1, and `operation` the function in `splicewire`."""

    service: str
    operation: str

    @property
    def function(self) -> Callable[..., Any]:
        return getattr(splicewire, self.operation)

    @property
    def options(self) -> Any:
        """The operation's options class."""
        return typing.get_args(typing.get_type_hints(self.function)["options"])[0]

    @property
    def descriptor(self) -> Any:
        (service,) = import_module(f"splicewire.v1.{self.service}_pb2").DESCRIPTOR.services_by_name.values()
        return service.methods_by_name[self.operation.title().replace("_", "")]

    @property
    def path(self) -> str:
        return f"/{self.descriptor.containing_service.full_name}/{self.descriptor.name}"

    @property
    def result_field(self) -> Any:
        (field,) = (field for field in self.descriptor.output_type.fields if field.name != "progress")
        return field


METHODS = (
    Method("quantification", "quantify"),
    Method("glasso", "fit_network"),
    Method("glasso", "graphical_lasso"),
    Method("graph_analysis", "analyse_graph"),
    Method("validation", "validate"),
    Method("targets", "find_targets"),
    Method("influence", "infer_influence"),
)
SERVICES = tuple(dict.fromkeys(method.service for method in METHODS))
_COMMANDS = {
    "quantify": "quantification",
    "network": "glasso",
    "graph": "graph_analysis",
    "validate": "validation",
}


def service_named(word: str) -> str:
    """A service as users name it: `graph_analysis`, `GraphAnalysis`, or its command, `graph`."""
    names = {service.replace("_", ""): service for service in SERVICES} | _COMMANDS
    key = re.sub("[-_]|service$", "", word.lower())
    if key not in names:
        raise OptionError(f'There is no service "{word}"; choose from {", ".join(SERVICES)}.')
    return names[key]
