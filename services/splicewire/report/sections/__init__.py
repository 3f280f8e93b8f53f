"""The parts of the report, in the page's order. Each gives no section where its step has not run."""

from collections.abc import Callable, Iterable

from splicewire.report.blocks import Section
from splicewire.report.results import Results
from splicewire.report.sections import explorer, influence, knockdowns, modules, overview, quality, targets

SECTIONS: tuple[Callable[[Results], Iterable[Section]], ...] = (
    quality.quantification,
    overview.sections,
    explorer.sections,
    modules.sections,
    knockdowns.sections,
    targets.sections,
    influence.sections,
    quality.sections,
)
