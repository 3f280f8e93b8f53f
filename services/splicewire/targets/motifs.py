"""Motif sites, and a hidden Markov model that finds and scores their clusters.

The observations are the sites in order along a strand. Each emits its distance from the one before, the
word that matched, how much its flanks resemble the motif, and its conservation and accessibility where known.
The states are background and cluster.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.compiled import allocating_kernel
from splicewire.errors import InputError
from splicewire.options.targets import IUPAC
from splicewire.targets.regions import Pieces

LONGEST_GAP, FEWEST_SITES = 30, 3
DETAILS = ("context", "conservation", "unpaired")
GAP_EDGES = np.array([1, 2, 3, 4, 6, 9, 14, 21, LONGEST_GAP])
_DETAIL_RANKS = (0.25, 0.5, 0.75, 0.9)
_DETAIL_TILT = np.array([0.6, 0.8, 1.0, 1.5, 2.0])  # untrained, higher values count for more
_BOUND_SPACING, _LONE_SPACING = 10, 100  # untrained, the distance between bound sites in and out of clusters
_LONE_ODDS = -3  # the log odds that a site outside any cluster is bound
_FLANK = 20
_AS_RNA = {"+": bytes.maketrans(b"T", b"U"), "-": bytes.maketrans(b"ACGTU", b"UGCAA")}
_PRIOR_SITES = 20
_MOST_WORDS = 64
_FOLDED_WINDOW = 80


def find_sites(windows: pl.DataFrame, sequences: Sequence[str], motif: str) -> pl.DataFrame:
    """Every match of an IUPAC motif, overlapping ones included.

    Args:
        windows: `chrom`, `start` and `strand` of each sequence.
        sequences: the bases of the plus strand, whichever the window's own strand is.
    """
    return pl.concat(_sites_on(strand, windows, sequences, motif) for strand in "+-")


def _sites_on(strand: str, windows: pl.DataFrame, sequences: Sequence[str], motif: str) -> pl.DataFrame:
    rows = np.flatnonzero(windows["strand"].to_numpy() == strand)
    sequences = [sequences[row] for row in rows.tolist()]
    lengths = np.array([len(sequence) + _FLANK for sequence in sequences], np.int64)
    offsets = _FLANK + np.cumsum(lengths) - lengths
    joined = (" " * _FLANK).join(["", *sequences, ""]).upper()
    bases = np.frombuffer(joined.encode("ascii", "replace").translate(_AS_RNA[strand]), np.uint8)
    order = 1 if strand == "+" else -1  # the minus strand is complemented, and read backwards
    allowed = [
        np.isin(np.arange(256), list(IUPAC[letter].replace("T", "U").encode())) for letter in motif[::order]
    ]
    hits = np.flatnonzero(allowed[0][bases])
    for step, table in enumerate(allowed[1:], 1):
        hits = hits[table[bases[hits + step]]]
    words = bases[hits[:, None] + np.arange(len(motif))[::order]].view(f"S{len(motif)}").ravel()

    # The share of the flanks' pairs of bases that the motif also has.
    pairs = np.any([np.outer(one, other) for one, other in itertools.pairwise(allowed)], axis=0).ravel()
    before = np.arange(-_FLANK, 0)
    places = hits[:, None] + np.concatenate([before, before + _FLANK + len(motif) - 1])
    first, second = bases[places], bases[places + 1]
    read = ((first != ord(" ")) & (second != ord(" "))).sum(axis=1)
    context = pairs[first.astype(np.uint16) << 8 | second].sum(axis=1) / np.maximum(read, 1)

    window = np.searchsorted(offsets, hits, "right") - 1
    start = pl.col("start") + pl.Series(hits - offsets[window])
    return windows.select("chrom", "start", "strand")[rows[window]].with_columns(
        start=start,
        end=start + len(motif) - 1,
        word=pl.Series(words, dtype=pl.Binary).cast(pl.String),
        context=context,
    )


def unpaired_shares(
    sites: pl.DataFrame, windows: pl.DataFrame, sequences: Sequence[str], tick: Callable[[], None]
) -> np.ndarray:
    """For the sites that `find_sites` gave, the mean probability of a base being unpaired, by local folding."""
    try:
        import RNA
    except ImportError:
        raise InputError("Folding needs ViennaRNA. Install splicewire[accessibility].") from None
    shares, starts, ends = np.full(sites.height, np.nan), sites["start"].to_numpy(), sites["end"].to_numpy()
    strands = sites["strand"].to_numpy()
    for (start, strand), bases in zip(windows.select("start", "strand").iter_rows(), sequences, strict=True):
        tick()
        own = np.flatnonzero((starts >= start) & (ends < start + len(bases)) & (strands == strand))
        if len(own):
            step = 1 if strand == "+" else -1
            rna = bases.upper().encode("ascii", "replace").translate(_AS_RNA[strand]).decode()[::step]
            unpaired = np.array(RNA.pfl_fold_up(rna, 1, _FOLDED_WINDOW, _FOLDED_WINDOW // 2))[1:, 1][::step]
            running = np.cumsum(np.append(0, unpaired))
            shares[own] = (running[ends[own] - start + 1] - running[starts[own] - start]) / (
                ends - starts + 1
            )[own]
    return shares


@dataclass(frozen=True)
class MotifModel:
    """Log-likelihood ratios of bound against unbound, and the chain's transitions.

    Attributes:
        gaps: for each class of distance up to LONGEST_GAP.
        lone: for a site that opens a cluster, or lies outside any.
        enter, stay: the probabilities of the cluster state after a background site, and after a cluster site.
        words: for each word.
        details: for each of DETAILS, the edges of its classes, and a ratio for each class.
    """

    gaps: np.ndarray
    lone: float
    enter: float
    stay: float
    words: Mapping[str, float]
    details: Mapping[str, tuple[np.ndarray, np.ndarray]]


def train(sites: pl.DataFrame, bound: np.ndarray, bound_length: int, unbound_length: int) -> MotifModel:
    """Count in bound and unbound sequence. With nothing bound, the model rests on its prior alone.

    Args:
        sites: in order of `low`, their position, with `word` and DETAILS.
        bound: whether each lies in bound sequence.
    """
    gaps = _gaps(sites)
    run = np.cumsum(gaps > LONGEST_GAP)
    crowded = np.bincount(run)[run] >= FEWEST_SITES
    density = max((~bound).sum(), 1) / max(unbound_length, 1)

    def geometric(rate: float) -> np.ndarray:
        return -np.diff((1 - min(rate, 0.9)) ** np.array([0, *GAP_EDGES, np.inf]))

    classes = np.searchsorted(GAP_EDGES, gaps)
    expected = geometric(density + 1 / _BOUND_SPACING)
    gap_ratios = _log_ratios(classes, bound, geometric(density), expected / geometric(density))
    lone_density = ((~bound & ~crowded).sum() + 1) / max(unbound_length, 1)
    prior_ratio = max(1 / (_LONE_SPACING * density), 1)
    lone = ((bound & ~crowded).sum() + _PRIOR_SITES / 4) / (
        lone_density * bound_length + _PRIOR_SITES / 4 / prior_ratio
    )
    inside = bound & crowded
    opened = (inside & (gaps > LONGEST_GAP)).sum()

    common = sites["word"].drop_nulls().value_counts().sort("count", "word", descending=True)["word"]
    words = common.head(_MOST_WORDS).to_list()
    numbers = sites["word"].replace_strict(words, range(len(words)), default=len(words)).to_numpy()
    word_ratios = _log_ratios(numbers, bound, np.full(len(words) + 1, 1 / (len(words) + 1)), 1)
    details = {}
    for name in DETAILS:
        values = sites[name].to_numpy()
        if (known := ~np.isnan(values)).any():
            edges = np.quantile(values[known], _DETAIL_RANKS)
            classes = np.searchsorted(edges, values[known])
            details[name] = edges, _log_ratios(classes, bound[known], np.full(5, 0.2), _DETAIL_TILT)
    return MotifModel(
        gaps=gap_ratios[:-1],
        lone=max(float(np.log(lone)), 0),
        enter=float((opened + 0.2 * _PRIOR_SITES) / (bound.sum() - inside.sum() + opened + _PRIOR_SITES)),
        stay=float((inside.sum() - opened + 0.8 * _PRIOR_SITES) / (inside.sum() + _PRIOR_SITES)),
        words=dict(zip(words, word_ratios.tolist(), strict=False)),
        details=details,
    )


def _gaps(sites: pl.DataFrame) -> np.ndarray:
    return np.diff(sites["low"].to_numpy(), prepend=-(2**40))


def _log_ratios(
    classes: np.ndarray, bound: np.ndarray, usual: np.ndarray, tilt: np.ndarray | int
) -> np.ndarray:
    """The log of each class's share among bound sites over its share among the others."""
    unbound = np.bincount(classes[~bound], minlength=len(usual)) + _PRIOR_SITES * usual
    unbound /= unbound.sum()
    prior = unbound * tilt / (unbound * tilt).sum()
    counts = np.bincount(classes[bound], minlength=len(usual)) + _PRIOR_SITES * prior
    return np.log(counts / counts.sum() / unbound)


def site_scores(sites: pl.DataFrame, model: MotifModel) -> np.ndarray:
    """Each site's part of the log-likelihood ratio of its cluster, or its own ratio if it is in none."""
    own = (
        sites["word"]
        .replace_strict(model.words, default=0.0, return_dtype=pl.Float64)
        .to_numpy(writable=True)
    )
    for name, (edges, ratios) in model.details.items():
        values = sites[name].to_numpy()
        own += np.where(np.isnan(values), 0, ratios[np.searchsorted(edges, values)])
    spacing = np.append(model.gaps, -np.inf)[np.searchsorted(GAP_EDGES, _gaps(sites))]
    # A long motif acts singly, so a site never scores less for having a neighbour.
    alone, linked = (
        own + model.lone,
        own + np.where(np.isinf(spacing), spacing, np.maximum(spacing, model.lone)),
    )
    transitions = np.log([[1 - model.enter, model.enter], [1 - model.stay, model.stay]])
    continues = viterbi(alone, linked, transitions)
    group = np.cumsum(~continues) - 1
    sizes, totals = np.bincount(group), np.bincount(group, np.where(continues, linked, alone))
    # A match may be there by chance, so its ratio is that of a mixture, and never below 1.
    single = np.logaddexp(0, alone + _LONE_ODDS)
    return np.where(sizes[group] >= FEWEST_SITES, np.maximum((totals / sizes)[group], single), single)


@allocating_kernel
def viterbi(opening: np.ndarray, linked: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Whether, on the likeliest path, each site continues the cluster of the site before it.

    `opening` and `linked` are a site's log ratios as the first and as a later site of a cluster.
    """
    count = len(opening)
    leaves, links = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    lead = -np.inf  # the best path that ends in a cluster, less the best that ends in background
    for site in range(count):
        ended = lead + transitions[1, 0]
        leaves[site] = ended > 0
        free = ended if ended > 0 else 0.0
        opened, continued = free + transitions[0, 1] + opening[site], lead + transitions[1, 1] + linked[site]
        links[site] = continued > opened
        lead = (continued if links[site] else opened) - (free + transitions[0, 0])
    inside = lead + transitions[1, 0] > 0
    for site in range(count - 1, -1, -1):
        links[site] = inside and links[site]
        inside = links[site] or leaves[site]
    return links


def summed_scores(positions: np.ndarray, scores: np.ndarray, pieces: Pieces, cells: int) -> np.ndarray:
    """The total score of the sites in each cell."""
    running = np.concatenate([[0], np.cumsum(scores)])
    first, stop = np.searchsorted(positions, pieces.low), np.searchsorted(positions, pieces.high, "right")
    return np.bincount(pieces.cell, running[stop] - running[first], cells).round(4)
