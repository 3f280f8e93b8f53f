"""PSI and expression from tiling arrays: an exon's signal over that of its gene's constitutive regions."""

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.matrix import Matrix
from splicewire.options.quantify import QuantifyOptions
from splicewire.quantification.events import cassettes, describe, gene_names, ranges
from splicewire.quantification.places import parse_places
from splicewire.quantification.splice_graph import build_graph
from splicewire.work import Progress

MAX_VARIATION = 5
MEAN_RANGE = (-200, 20_000)
_BACKGROUND_PROBES = 20


def sample_signals(
    probes: Matrix, array_samples: tuple[str, ...], progress: Progress
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Probes x samples: replicates are quantile-normalised, scaled to one median, and averaged."""
    if not probes.values.size or not np.isfinite(probes.values).all():
        raise InputError("Probe signals must be finite numbers, with none missing.")
    samples = tuple(sorted(set(array_samples)))
    signals = np.empty((len(probes.rows), len(samples)), dtype=np.float32, order="F")
    medians = np.empty((2, len(samples)))
    for place, sample in enumerate(samples):
        arrays = probes.values[:, np.array(array_samples) == sample].T
        quantiles = np.sort(np.sort(arrays, axis=1), axis=0).mean(axis=0, dtype=float)
        if quantiles[-1] <= 0:
            raise InputError(f'Sample "{sample}" has no probe with a signal above zero.')
        signals[:, place] = np.sort([_at_quantiles(array, quantiles) for array in arrays], axis=0).mean(
            axis=0
        )
        medians[:, place] = np.median(quantiles), np.median(quantiles[quantiles > 0])
        progress("Normalising arrays", (place + 1) / len(samples))
    # Once the background has been subtracted, the median is about zero and says nothing of the scale.
    scale = medians[0] if (medians[0] > medians[1] / 2).all() else medians[1]
    signals *= (np.median(scale) / scale).astype(np.float32)
    return signals, samples


def _at_quantiles(array: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Each value replaced by the quantile of its rank. Equal values share the mean of theirs."""
    _, value, ties = np.unique(array, return_inverse=True, return_counts=True)
    return (np.add.reduceat(quantiles, np.cumsum(ties) - ties) / ties)[value]


def is_reliable(signals: np.ndarray) -> np.ndarray:
    mean, spread = signals.mean(axis=1), signals.std(axis=1, ddof=int(signals.shape[1] > 1))
    return (mean >= MEAN_RANGE[0]) & (mean <= MEAN_RANGE[1]) & ~((mean > 0) & (spread > MAX_VARIATION * mean))


def measure_probes(
    exons: pl.DataFrame,
    probes: Matrix,
    array_samples: tuple[str, ...],
    options: QuantifyOptions,
    progress: Progress,
) -> tuple[pl.DataFrame, Matrix, Matrix, int]:
    """The events, their PSI, the genes' signals, and the number of unreliable probes."""
    names = gene_names(exons)
    places = parse_places(probes.rows, exons, "probe signals")
    signals, samples = sample_signals(probes, array_samples, progress)
    reliable = is_reliable(signals)
    places = places.filter(reliable)
    covered = _probes_in(exons.unique().with_row_index("region"), places)
    if covered.is_empty():
        raise InputError(
            f"No reliable probe lies in an exon. "
            f"The probes are on {quoted(places['chrom'].unique().sort())}, "
            f"and the annotation has {quoted(exons['chrom'].unique().sort())}. Are they of one assembly?"
        )
    outside = reliable.copy()
    outside[covered["row"].to_numpy()] = False
    background, floor = _background(signals, outside)
    if options.preset == "paper":
        background = np.zeros(len(samples))
    else:
        # Arrays do not tell the strands apart, so a probe in two genes measures neither.
        covered = covered.filter(pl.col("gene").n_unique().over("row") == 1)
    genes = names["gene"].to_frame().with_row_index("region")
    gene_signal = _means(
        signals, _constitutive(covered, exons).join(genes, on="gene"), genes.height, options.min_probes
    )
    progress("Measuring exons", 0.5)
    events = _internal_exons(exons, names)
    in_exon = _probes_in(events.with_row_index("region"), places.join(covered, on="row", how="semi"))
    exon_signal = _means(signals, in_exon, events.height, options.min_probes) - background
    host = gene_signal[
        events.join(genes, left_on="gene_id", right_on="gene", maintain_order="left")["region"]
    ]
    ratio = exon_signal / np.where(host > np.maximum(floor, 0), host - background, np.nan)
    if options.preset != "paper":
        ratio /= _full_inclusion(ratio)
    psi = Matrix(ratio.clip(0, 1).astype(np.float32), tuple(events["event"]), samples, tuple(events["gene"]))
    measured = ~np.isnan(gene_signal[:, 0])
    levels = np.maximum(gene_signal[measured] - background, 0).astype(np.float32)
    return events, psi, Matrix(levels, tuple(genes["gene"].filter(measured)), samples), int((~reliable).sum())


def _background(signals: np.ndarray, outside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's median outside exons, and the signal two robust standard deviations above it."""
    if outside.sum() < _BACKGROUND_PROBES:
        return np.zeros(signals.shape[1]), np.zeros(signals.shape[1])
    lower, median, upper = np.array(
        [np.quantile(column[outside], [0.25, 0.5, 0.75]) for column in signals.T]
    ).T
    return median, median + 1.5 * (upper - lower)


def _full_inclusion(ratio: np.ndarray) -> np.ndarray:
    """The ratio that means a PSI of 1. Bright probes take it over 1, where clipping would erase change."""
    measured = (~np.isnan(ratio)).sum(axis=1, keepdims=True)
    high = np.take_along_axis(
        np.sort(ratio, axis=1), np.ceil(0.9 * np.maximum(measured - 1, 0)).astype(int), 1
    )
    return np.fmax(high, 1)


def _probes_in(regions: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    """Each region beside the `row` of each probe whose centre it holds."""
    chromosomes = pl.Enum(pl.concat([regions["chrom"], places["chrom"]]).unique())
    offset = pl.col("chrom").cast(chromosomes).to_physical().cast(pl.Int64) * 2**33
    centres = places.select("row", centre=offset + (pl.col("start") + pl.col("end")) // 2).sort(
        "centre", "row"
    )
    starts, ends = regions.select(start=offset + pl.col("start"), end=offset + pl.col("end") + 1).to_numpy().T
    region, probe = ranges(*np.searchsorted(centres["centre"].to_numpy(), [starts, ends]))
    return regions[region].with_columns(centres["row"].gather(probe))


def _constitutive(covered: pl.DataFrame, exons: pl.DataFrame) -> pl.DataFrame:
    """The probes of each gene that all its transcripts hold."""
    transcripts = pl.col("transcript").n_unique()
    return (
        covered.group_by("gene", "row")
        .agg(transcripts)
        .join(exons.group_by("gene").agg(transcripts), on=["gene", "transcript"])
    )


def _means(signals: np.ndarray, members: pl.DataFrame, regions: int, min_probes: int) -> np.ndarray:
    """Regions x samples, NaN where probes are too few."""
    region, row = members.select("region", "row").sort("region", "row").to_numpy().T.astype(int)
    counts = np.bincount(region, minlength=regions)
    sums = np.array([np.bincount(region, column[row], regions) for column in signals.T]).T
    return sums / np.where(counts >= min_probes, counts, np.nan)[:, None]


def _internal_exons(exons: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Each internal exon as a cassette, under a name that junction reads would give it where there is one."""
    graph = build_graph(exons)
    skipped = graph.introns.select(donor="first", acceptor="last", skipped=True)
    paths = (
        graph.exons.drop_nulls(["donor", "acceptor"])
        .group_by("donor", "first", "last", "acceptor")
        .len()
        .join(skipped, on=["donor", "acceptor"], how="left")
        .sort("skipped", "len", "donor", "acceptor", descending=True, nulls_last=True)
        .unique(["first", "last"], keep="first")
    )
    return describe(graph, names, {"cassette": cassettes(paths)})
