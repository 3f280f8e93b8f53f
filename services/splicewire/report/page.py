"""From results to the one file."""

from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from splicewire import __version__
from splicewire.report.blocks import COLOURS
from splicewire.report.payload import as_json
from splicewire.report.results import Results
from splicewire.report.sections import SECTIONS

_ASSETS = files("splicewire.report") / "assets"
_SCRIPTS = ("elements", "figure", "table", "catalogue", "structure", "evidence", "map", "explorer", "page")


def render(results: Results) -> bytes:
    """The whole page, in UTF-8. The same results give the same bytes."""
    sections = [section for build in SECTIONS for section in build(results)]
    shown = [section for section in sections if section.blocks]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    text = environment.from_string(_asset("page.html")).render(
        version=__version__,
        style=_asset("page.css"),
        titles=[section.title for section in shown],
        searchable=results.network is not None,
        findings=[sentence for section in sections for sentence in section.findings],
        limits=list(dict.fromkeys(sentence for section in sections for sentence in section.limits)),
        methods=list(dict.fromkeys(section.methods for section in sections if section.methods)),
        references=sorted({work for section in sections for work in section.references}),
        steps=results.records(),
    )
    data = as_json({"colours": COLOURS, "sections": [section.blocks for section in shown]})
    scripts = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    # The scripts come last, so that the verdict shows while they load.
    return b"".join(
        [
            text.encode(),
            b'\n<script type="application/json" id="data">%b</script>\n' % data.encode(),
            b"<script>%b</script>\n" % _plotly(),
            b'<script>"use strict";\n%b</script>\n' % scripts.encode(),
            b"</body>\n</html>\n",
        ]
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _plotly() -> bytes:
    """The copy of plotly.js in the Python package, which is slow to import and not otherwise needed."""
    package = find_spec("plotly")
    assert package is not None and package.origin is not None
    return (Path(package.origin).parent / "package_data" / "plotly.min.js").read_bytes()
