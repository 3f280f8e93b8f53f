"""A Nova-like protein with planted targets: a genome, CLIP tags and knock-downs.

The data come from a mechanism, and not from the network that is fitted to them. Binding has degrees, and fades
with distance. Tags and reads follow expression. Effects add up on the logit scale. Half of the motif clusters
are never bound, some binding has no motif, and indirect changes repeat in every data set.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix
from splicewire.model.targets import TargetEvidence
from splicewire.options.targets import TargetsOptions
from splicewire.targets.motifs import find_sites
from splicewire.targets.regions import REGION_NAMES, lay_out, reaches, scanned_windows
from splicewire.targets.splicing import compare_groups

# The planted map: what binding in each of REGION_NAMES does to the alternative segment.
PLANTED_MAP = {
    "cassette": (-1, -1, 1),
    "tandem_cassette": (-1, -1, 1),
    "mutually_exclusive": (-1, -1, -1, 1, 1),
    "alternative_5": (-1, -1, 1),
    "alternative_3": (-1, -1, 1),
    "polya_5": (1, -1, 1),
    "last_exon": (-1, 1, 1),
}
_CHROMOSOMES, _REPLICATES, _TRACK_STEP, _TAG = 4, 3, 10, 30
_LETTERS = np.frombuffer(b"ACGT", np.uint8)


@dataclass(frozen=True)
class SimulatedTargets:
    """Attributes:
    truth: `event`, and its `outcome`: inclusion, exclusion or none.
    psi, reads: for each data set; three controls, then three depleted samples.
    track: conservation on each chromosome, in steps of 10 bases.
    conserved: the events that are alternative in another species.
    """

    events: pl.DataFrame
    truth: pl.DataFrame
    known: pl.DataFrame
    psi: list[Matrix]
    reads: list[Matrix]
    tags: pl.DataFrame
    genome: dict[str, str]
    track: dict[str, np.ndarray]
    conserved: pl.Series

    def evidence(self, motif: str = "YCAY") -> TargetEvidence:
        splicing = pl.concat(
            compare_groups(
                psi.select(columns=psi.columns[:_REPLICATES]),
                psi.select(columns=psi.columns[_REPLICATES:]),
                reads,
            ).with_columns(dataset=pl.lit(f"knock-down {number}"))
            for number, (psi, reads) in enumerate(zip(self.psi, self.reads, strict=True), 1)
        )
        present = pl.col("event").is_in(self.conserved.implode())
        signatures = self.events.select("event", signature=pl.lit("conserved"), present=present)
        return TargetEvidence(
            self.events, splicing, self.tags, self.sites(motif), None, signatures, self.known
        )

    def sites(self, motif: str) -> pl.DataFrame:
        windows = scanned_windows(self.events, lay_out(self.events), reaches(TargetsOptions())[-1])
        tables = []
        for (name,), own in windows.group_by("chrom", maintain_order=True):
            sequences = [
                self.genome[name][start - 1 : end] for start, end in own.select("start", "end").rows()
            ]
            sites = find_sites(own, sequences, motif)
            tables.append(sites.with_columns(conservation=self.track[name][sites["start"] // _TRACK_STEP]))
        return pl.concat(tables)

    def write(self, folder: Path) -> list[str]:
        """Write the cassette exons' data as ordinary files, and return the arguments of `splicewire targets`."""
        import pyBigWig

        folder.mkdir(parents=True, exist_ok=True)
        tables = [folder / f"knockdown{number + 1}.SE.MATS.JC.txt" for number in range(len(self.psi))]
        for path, psi, reads in zip(tables, self.psi, self.reads, strict=True):
            _as_rmats(self.events, psi, reads).write_csv(path, separator="\t")
        files = {
            "clip": "tags.bed",
            "genome": "genome.fa",
            "conservation": "conservation.bw",
            "known": "known.tsv",
        }
        paths = {name: folder / file for name, file in files.items()}
        bed = self.tags.with_row_index().select(
            "chrom", pl.col("start") - 1, "end", "index", pl.lit(0), "strand"
        )
        bed.write_csv(paths["clip"], separator="\t", include_header=False)
        paths["genome"].write_text("".join(f">{name}\n{bases}\n" for name, bases in self.genome.items()))
        self.known.join(self.events, on="event").filter(pl.col("type") == "cassette").select(
            "chrom", "start", "end", "strand", "direction"
        ).write_csv(paths["known"], separator="\t")
        with pyBigWig.open(str(paths["conservation"]), "w") as track:
            track.addHeader([(name, len(bases)) for name, bases in self.genome.items()], maxZooms=0)
            for name, values in self.track.items():
                track.addEntries(name, 0, values=values.tolist(), span=_TRACK_STEP, step=_TRACK_STEP)
        words = [word for name, path in paths.items() for word in (f"--{name}", str(path))]
        return ["--splicing", *map(str, tables), "--control", "1", "--motif", "YCAY", *words]


def simulate_targets(
    events: int = 3000,
    *,
    types: Sequence[str] = tuple(PLANTED_MAP),
    datasets: int = 2,
    background: float = 1.0,
    effect: float = 1.0,
    seed: int = 0,
) -> SimulatedTargets:
    """Events of each type in turn. `background` scales the stray tags, and `effect` what binding does."""
    random = np.random.default_rng(seed)
    rows, places, genome, track, tags = [], [], {}, {}, []
    expression = np.repeat(random.lognormal(0, 0.9, events // 2 + 1), 2)[:events]
    for chromosome, numbers in enumerate(np.array_split(np.arange(events), _CHROMOSOMES), 1):
        name, loci, origin = f"chr{chromosome}", [], 0
        for number in numbers:
            locus = _Locus(types[number % len(types)], random)
            strand = "+-"[number // 2 % 2]
            rows.append(
                (f"event{number + 1}", f"gene{number // 2 + 1}", name, *locus.described(origin, strand))
            )
            ends = locus.on_genome(locus.tags(expression[number], background), origin, strand)
            tags.append((name, strand, ends - _TAG // 2))
            loci.append((locus, strand))
            places.append(locus)
            origin += len(locus.bases)
        bases = [locus.bases if strand == "+" else 3 - locus.bases[::-1] for locus, strand in loci]
        genome[name] = _LETTERS[np.concatenate(bases)].tobytes().decode()
        track[name] = np.concatenate([locus.track[:: 1 if strand == "+" else -1] for locus, strand in loci])
    columns = [
        "event",
        "gene",
        "chrom",
        "type",
        "start",
        "end",
        "strand",
        "inclusion_introns",
        "skipping_introns",
    ]
    table = pl.DataFrame(rows, schema=columns, orient="row").select(*EVENT_COLUMNS).cast(EVENT_COLUMNS)  # type: ignore[arg-type]
    piles = pl.DataFrame({"chrom": [tag[0] for tag in tags], "strand": [tag[1] for tag in tags]})
    piles = piles[np.repeat(np.arange(events), [len(tag[2]) for tag in tags])]
    starts = np.concatenate([tag[2] for tag in tags]).clip(1)

    direct = effect * np.array([locus.effect for locus in places])
    indirect = (random.random(events) < 0.12) * random.standard_t(4, events) * 0.9
    psi, reads = _measure(table, direct + indirect * np.where(direct, 0.2, 1), expression, datasets, random)
    truth = table.select(
        "event", outcome=pl.Series(np.array(["none", "inclusion", "exclusion"])[np.sign(direct).astype(int)])
    )
    validated = truth.filter((direct != 0) & (random.random(events) < 0.15)).rename({"outcome": "direction"})
    conserved = table["event"].filter(
        random.random(events) < 0.15 + 0.3 * (direct != 0) + 0.15 * (indirect != 0)
    )
    piles = piles.with_columns(start=starts, end=starts + _TAG - 1)
    return SimulatedTargets(table, truth, validated, psi, reads, piles, genome, track, conserved)


class _Locus:
    """One event with its flanks, in 0-based positions along the transcript."""

    def __init__(self, kind: str, random: np.random.Generator) -> None:
        self.kind, self.random = kind, random
        bound = random.random() < 0.1
        regulated = bound and random.random() < 0.8
        exon, other = random.integers(45, 180, 2)
        exon -= exon % 3 * (random.random() < 0.1 + 0.4 * regulated)
        first, second, inner = random.lognormal([7.3, 7.3, 5.8], 0.5).astype(int) + 100
        self.start = start = 300 + first
        self.end = end = start + exon + (inner + other if kind == "tandem_cassette" else 0)
        beyond = end + (inner + other if kind == "mutually_exclusive" else 0)
        after = beyond + second
        self.included, self.skipped = {
            "cassette": ([(300, start), (end, after)], [(300, after)]),
            "tandem_cassette": ([(300, start), (start + exon, end - other), (end, after)], [(300, after)]),
            "mutually_exclusive": ([(300, start), (end, after)], [(300, beyond - other), (beyond, after)]),
            "alternative_5": ([(end, after)], [(start, after)]),
            "alternative_3": ([(300, start)], [(300, end)]),
            "polya_5": ([], [(start, after)]),
            "last_exon": ([(300, start)], [(300, after)]),
        }[kind]
        length = (after + 300) // _TRACK_STEP * _TRACK_STEP
        self.bases = random.integers(0, 4, length, np.uint8)
        self.track = random.beta(1, 4, length // _TRACK_STEP).round(2)
        self.track[start // _TRACK_STEP : end // _TRACK_STEP] += 0.3
        self.footprints: list[tuple[int, float]] = []

        def position(region: str) -> tuple[int, float]:
            """Somewhere in a region, and how much of the full effect binding has there."""
            shared = (kind, region) in [
                ("alternative_5", "upstream"),
                ("polya_5", "upstream"),
                ("alternative_3", "downstream"),
            ]
            distance = (
                int(min(random.exponential(30 if shared else 80), 60 if shared else min(first, second) - 40))
                + 20
            )
            if region in ("upstream", "downstream"):
                return (start - distance if region == "upstream" else beyond + distance), np.exp(
                    -distance / 600
                )
            if region == "middle":
                return end + min(distance, inner - 20), 1
            low, high = (start, start + exon) if region == "exon" else (beyond - other, beyond)
            return random.integers(low + 15, high - 15), 1

        regions, self.effect = len(PLANTED_MAP[kind]), 0.0
        for region in random.permutation(regions)[: bound * (1 + (random.random() < 0.3))]:
            (centre, share), strength = position(REGION_NAMES[region]), random.beta(4, 2)
            if random.random() < 0.85:
                self._plant(centre, 3 + random.poisson(4 * strength), conserved=random.random() < 0.7)
            self.footprints.append((centre, strength))
            self.effect += (
                regulated * PLANTED_MAP[kind][region] * share * strength * random.lognormal(0.6, 0.4)
            )
        self.effect *= abs(self.effect) > 0.3  # opposite effects may cancel
        for _ in range(random.poisson(0.12)):
            centre, _ = position(REGION_NAMES[random.integers(regions)])
            self._plant(centre, 3 + random.poisson(2), conserved=random.random() < 0.25)
        for low, high in [*self.included, *self.skipped]:
            self.bases[[low, low + 1, high - 2, high - 1]] = 2, 3, 0, 2

    def _plant(self, centre: int, sites: int, *, conserved: bool) -> None:
        offsets = np.cumsum(4 + self.random.poisson(2, sites))
        for start in centre + offsets - offsets[-1] // 2 - 4:
            self.bases[start : start + 4] = self.random.choice([1, 3, 3]), 1, 0, self.random.choice([1, 3, 3])
        self.track[centre // _TRACK_STEP - 2 : centre // _TRACK_STEP + 3] += 0.4 * conserved

    def tags(self, expression: float, background: float) -> np.ndarray:
        """The tags' centres: strays, a sticky spot now and then, and the footprints."""
        random, length = self.random, len(self.bases)
        sticky = [(random.integers(length), random.random()) for _ in range(random.poisson(0.4))]
        piles = [
            random.normal(centre, 10, random.poisson(5 * expression * strength * random.gamma(2, 0.5)))
            for centre, strength in self.footprints + sticky
        ]
        strays = random.integers(0, length, random.poisson(background * expression * length / 1500))
        return np.concatenate([strays, *piles]).astype(int)

    def on_genome(self, positions: np.ndarray, origin: int, strand: str) -> np.ndarray:
        return origin + (positions + 1 if strand == "+" else len(self.bases) - positions)

    def described(self, origin: int, strand: str) -> tuple:
        """Type, start, end, strand, and the two lists of introns."""

        def spans(stretches: list[tuple[int, int]]) -> list[list[int]]:
            ends = self.on_genome(np.array(stretches, int).reshape(-1, 2) - [0, 1], origin, strand)
            return sorted(np.sort(ends).tolist())

        lists = (
            ",".join(f"{low}-{high}" for low, high in spans(one)) or None
            for one in (self.included, self.skipped)
        )
        return self.kind, *spans([(self.start, self.end)])[0], strand, *lists


def _measure(
    events: pl.DataFrame,
    effects: np.ndarray,
    expression: np.ndarray,
    datasets: int,
    random: np.random.Generator,
) -> tuple[list[Matrix], list[Matrix]]:
    """Each data set depletes less than the one before, and misses a tenth of the genes."""
    baseline, psi, reads = random.normal(0, 1.3, events.height), [], []
    for number in range(datasets):
        groups = np.repeat([0.5, 0.5 - 0.85**number], _REPLICATES)
        logits = (
            baseline[:, None]
            + effects[:, None] * groups
            + random.normal(0, 0.25, (events.height, len(groups)))
        )
        depth = random.poisson(25 * expression[:, None] * np.ones(len(groups))) * (
            random.random((events.height, 1)) > 0.1
        )
        with np.errstate(invalid="ignore"):
            values = random.binomial(depth, 1 / (1 + np.exp(-logits))) / depth
        samples = tuple(
            f"{group}{replicate + 1}" for group in ("control", "depleted") for replicate in range(_REPLICATES)
        )
        psi.append(Matrix(values, tuple(events["event"]), samples))
        reads.append(Matrix(depth, tuple(events["event"]), samples))
    return psi, reads


def _as_rmats(events: pl.DataFrame, psi: Matrix, reads: Matrix) -> pl.DataFrame:
    included = np.nan_to_num(psi.values * reads.values).round().astype(int)
    lists = {}
    for group, columns in enumerate([slice(_REPLICATES), slice(_REPLICATES, None)], 1):
        parts = {
            "IJC_SAMPLE_": included,
            "SJC_SAMPLE_": reads.values - included,
            "IncLevel": psi.values.round(3),
        }
        for name, values in parts.items():
            cells = (
                pl.DataFrame(values[:, columns], orient="row", nan_to_null=True)
                .cast(pl.String)
                .fill_null("NA")
            )
            lists[f"{name}{group}"] = cells.select(pl.concat_str(pl.all(), separator=",")).to_series()
    left, right = (
        pl.col("skipping_introns").str.split("-").list.get(end).cast(pl.Int64, strict=False) for end in (0, 1)
    )
    return events.select(
        ID=pl.int_range(pl.len()), GeneID="gene", geneSymbol="gene", chr="chrom", strand="strand",
        exonStart_0base=pl.col("start") - 1, exonEnd="end",
        upstreamES=left - 101, upstreamEE=left - 1, downstreamES=right, downstreamEE=right + 100,
        IncFormLen=100, SkipFormLen=100, **lists,
    ).filter(events["type"] == "cassette")  # fmt: skip
