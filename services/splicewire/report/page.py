"""From results to the page."""

from html import escape

from splicewire.report.results import Results


def render(results: Results) -> str:
    lines = []
    if network := results.network:
        summary = network.summary
        lines = [f"{summary['edges']:,} edges join {summary['nodes']:,} nodes.", *summary["notes"]]
    if graph := results.graph:
        lines.append("Top regulators: " + ", ".join(graph.result.key_regulators["regulator"].head(10)))
    body = "".join(f"<p>{escape(line)}</p>" for line in lines)
    return f'<!doctype html><meta charset="utf-8"><title>splicewire report</title>{body}'
