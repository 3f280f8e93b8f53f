"""The parts of the report, in the page's order. Each gives no section where its step has not run."""

from collections.abc import Callable, Iterable

from splicewire.report.blocks import Section
from splicewire.report.results import Results
from splicewire.report.sections import influence, overview

SECTIONS: tuple[Callable[[Results], Iterable[Section]], ...] = (overview.sections, influence.sections)
