"""The quantify operation: counts or probe signals to PSI and expression."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.assembly import annotated_introns, require_same_assembly
from splicewire.model.matrix import Matrix
from splicewire.model.quantification import QUALITY_COLUMNS, Measurements, Quantification
from splicewire.options.quantify import QuantifyOptions
from splicewire.quantification.agreement import compare_psi
from splicewire.quantification.events import find_events, gene_names
from splicewire.quantification.junctions import PlacedCounts, measure, observed_junctions
from splicewire.quantification.places import parse_places
from splicewire.quantification.probes import measure_probes
from splicewire.quantification.splice_graph import build_graph
from splicewire.stats.expression import size_factors
from splicewire.work import Progress, silent

_SPARSE = 0.9  # the share of missing values at which a sample is named


def quantify(
    measurements: Measurements, options: QuantifyOptions | None = None, *, progress: Progress = silent
) -> Quantification:
    """Find the splicing events of an annotation, and measure them and the genes in each sample."""
    options = options or QuantifyOptions()
    progress("Finding events", 0)
    if measurements.junctions is not None:
        result = _from_reads(measurements, measurements.junctions, options, progress)
    else:
        assert measurements.probes is not None
        result = _from_probes(measurements, measurements.probes, options, progress)
    psi, quality, notes = result.psi, result.quality, [*measurements.notes, *result.summary["notes"]]
    measured = ~np.isnan(psi.values)
    usable = int(measured.any(axis=1).sum())
    if not usable:
        raise InputError(_why_empty(result, options))
    quality = quality.with_columns(missing_share=1 - measured.sum(axis=0) / usable)
    if sparse := quality.filter(pl.col("missing_share") > _SPARSE)["sample"].to_list():
        notes.append(f"Over {_SPARSE:.0%} of the PSI values are missing in {quoted(sparse)}.")
    summary = {
        "samples": len(psi.columns),
        "events": len(psi.rows),
        "measured_events": usable,
        "event_types": dict(result.events["type"].value_counts().sort("type").iter_rows()),
        "novel_events": int(result.events["novel"].sum()),
        "genes": len(result.expression.rows) if result.expression else 0,
        **result.summary,
        "notes": notes,
    }
    if measurements.other_psi is not None:
        agreement = compare_psi(psi, measurements.other_psi, result.events, measurements.other_events)
        result, summary["agreement"] = replace(result, agreement=agreement.events), agreement.summary
        quality = quality.join(agreement.samples, on="sample", how="left", maintain_order="left")
    if measurements.libraries is not None:
        known = measurements.libraries.drop(set(quality.columns) - {"sample"}, strict=False)
        quality = quality.join(known, on="sample", how="left", maintain_order="left")
    quality = pl.concat([pl.DataFrame(schema=QUALITY_COLUMNS), quality], how="diagonal_relaxed")
    return replace(result, summary=summary, quality=quality.select(*QUALITY_COLUMNS))


def _why_empty(result: Quantification, options: QuantifyOptions) -> str:
    if result.events.is_empty():
        return "No event was found: the annotation and the reads show no alternative splicing."
    if result.reads is None:
        return (
            f"No exon has {options.min_probes} probes and a gene above the background, so no PSI is measured."
        )
    return (
        f"None of the {result.events.height:,} events has {options.min_reads} junction reads in any sample "
        f"({quoted(result.psi.columns)}). The samples are too shallow; --min-reads lowers the bar."
    )


def _from_reads(
    measurements: Measurements, junctions: Matrix, options: QuantifyOptions, progress: Progress
) -> Quantification:
    exons, samples = measurements.exons, tuple(sorted(junctions.columns))
    names = gene_names(exons)
    observed = observed_junctions(junctions, exons)
    _require_reads(junctions, "junction")
    if measurements.libraries is None:  # or else each file was checked as it was read
        pooled = observed.with_columns(unique=pl.col("reads").cast(pl.Int64))
        require_same_assembly(pooled, annotated_introns(exons), f"Sample {quoted(samples)}")
    usable = observed.filter("supported", pl.col("chrom").is_in(exons["chrom"].unique().implode()))
    graph = build_graph(exons, usable if options.novel else None)
    across = measurements.boundaries
    boundaries = PlacedCounts(across, parse_places(across.rows, exons, "boundary counts")) if across else None
    events = find_events(graph, names, options.retained_introns if boundaries else None)
    quality, expression, notes = pl.DataFrame({"sample": samples}), None, []
    if measurements.genes is None:
        notes.append("There are no gene counts, so there is PSI alone. A network also needs expression.")
    else:
        expression, depths = _from_gene_counts(measurements.genes, exons)
        quality = quality.join(depths, on="sample", how="left", maintain_order="left")
        if lacking := sorted(set(samples) - set(expression.columns)):
            notes.append(f"There are no gene counts, and so no expression, for {quoted(lacking)}.")
    usage = measure(events, PlacedCounts(junctions, observed), boundaries, samples, options, progress)
    rows, genes = tuple(events["event"]), tuple(events["gene"])
    psi, inclusion, skipping, reads = (Matrix(values, rows, samples, genes) for values in usage)
    return Quantification(
        summary={"source": "reads", "notes": notes},
        psi=psi,
        expression=expression,
        events=events,
        inclusion=inclusion,
        skipping=skipping,
        reads=reads,
        quality=quality,
        agreement=None,
    )


def _require_reads(counts: Matrix, what: str) -> None:
    if empty := [counts.columns[place] for place in np.flatnonzero(~counts.values.any(axis=0))]:
        raise InputError(f"Sample {quoted(sorted(empty))} has no usable reads: every {what} count is zero.")


def _from_gene_counts(counts: Matrix, exons: pl.DataFrame) -> tuple[Matrix, pl.DataFrame]:
    _require_reads(counts, "gene")
    order = tuple(sorted(counts.rows)), tuple(sorted(counts.columns))
    counts = counts if order == (counts.rows, counts.columns) else counts.select(*order)
    levels = counts.values.astype(np.float32)
    factors = size_factors(levels)
    levels /= factors.astype(np.float32)
    totals = counts.values.sum(axis=0, dtype=np.int64)
    depths = pl.DataFrame({"sample": counts.columns, "gene_reads": totals, "size_factor": factors})
    return _expression(replace(counts, values=levels), exons), depths


def _expression(levels: Matrix, exons: pl.DataFrame) -> Matrix:
    """One factor makes the median sample sum to a million, so that nobody takes these for counts or logs."""
    values = levels.values * float(1e6 / (np.median(levels.values.sum(axis=0, dtype=float)) or 1e6))
    names = dict(gene_names(exons).iter_rows())
    symbols = tuple(names.get(gene, gene) for gene in levels.rows)
    return Matrix(values, levels.rows, levels.columns, () if symbols == levels.rows else symbols)


def _from_probes(
    measurements: Measurements, probes: Matrix, options: QuantifyOptions, progress: Progress
) -> Quantification:
    exons, array_samples = measurements.exons, measurements.array_samples or probes.columns
    events, psi, levels, unreliable = measure_probes(exons, probes, array_samples, options, progress)
    summary: dict[str, Any] = {
        "source": "probes",
        "probes": len(probes.rows),
        "unreliable_probes": unreliable,
    }
    summary["notes"] = []
    if probes.values.max() <= 30:
        summary["notes"].append(
            "No signal is over 30. If these are logarithms, PSI is wrong: give intensities."
        )
    return Quantification(
        summary=summary,
        psi=psi,
        expression=_expression(levels, exons),
        events=events,
        inclusion=None,
        skipping=None,
        reads=None,
        quality=pl.DataFrame({"sample": psi.columns}),
        agreement=None,
    )
