"""Splicing events, from gene models and the junctions that reads show.

Each finder gives `first` and `last`, the alternative segment, and `inclusion` and `skipping`, the introns of
the two forms from 5' to 3'. A *path* is an exon with an intron on each side: donor, first, last, acceptor.
"""

import numpy as np
import polars as pl

from splicewire.errors import LimitError
from splicewire.model.events import EVENT_COLUMNS
from splicewire.quantification.splice_graph import SpliceGraph, high, low

MAX_PAIRS = 50_000_000  # the human annotation needs under a tenth of this
LONGEST_NOVEL_EXON = 500
NOVEL_IMBALANCE = 20  # the most by which the reads into a novel exon and out of it may differ
EXCLUSIVE_PARTNERS = 4  # an exon of a large cluster, as in Dscam1, is compared with this many that follow it

_PATH = ["donor", "first", "last", "acceptor"]
_FIRST, _LAST, _DONOR, _ACCEPTOR = (pl.col(name) for name in ("first", "last", "donor", "acceptor"))


def find_events(graph: SpliceGraph, names: pl.DataFrame, retained: str | None = None) -> pl.DataFrame:
    """The table of events. `names` is from `gene_names`; `retained` is "annotated", "all" or None."""
    annotated = graph.exons.drop_nulls(["donor", "acceptor"])
    novel = _paths(graph, _novel_exons(graph)).filter(_is_balanced()).select(_PATH)
    paths = pl.concat([_paths(graph, annotated.select("first", "last").unique()).select(_PATH), novel])
    found = {
        "cassette": cassettes(paths.join(_spans(graph), on=["donor", "acceptor"], how="semi")),
        "tandem_cassette": _tandem_cassettes(graph),
        "mutually_exclusive": _exclusive_exons(graph, pl.concat([annotated.select(_PATH).unique(), novel])),
        "alternative_5": _alternative_donors(graph),
        "alternative_3": _alternative_acceptors(graph),
        "last_exon": _last_exons(graph),
    }
    if retained:
        skipping = _one(_FIRST, _LAST)
        found["retained_intron"] = retainable_introns(graph, retained).select(
            "first", "last", inclusion=skipping.list.head(0), skipping=skipping
        )
    return describe(graph, names, found)


def _intron(first: pl.Expr, last: pl.Expr) -> pl.Expr:
    return pl.struct(first=first, last=last)


def _flanks(suffix: str = "") -> pl.Expr:
    """The two introns of a path."""
    donor, first, last, acceptor = (pl.col(name + suffix) for name in _PATH)
    return pl.concat_list(_intron(donor, first - 1), _intron(last + 1, acceptor))


def _one(first: pl.Expr, last: pl.Expr) -> pl.Expr:
    return pl.concat_list(_intron(first, last))


def _spans(graph: SpliceGraph) -> pl.DataFrame:
    return graph.introns.select(donor="first", acceptor="last")


def _pairs(left: pl.DataFrame, right: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """An inner join, refused before it is made if it would not fit in memory."""
    sizes = left.group_by(keys).len().join(right.group_by(keys).len(), on=keys)
    _require_few(int((sizes["len"].cast(pl.Int64) * sizes["len_right"]).sum()))
    return left.join(right, on=keys)


def _require_few(count: float) -> None:
    if count > MAX_PAIRS:
        raise LimitError(
            f"Splice sites are shared by so many introns that they make over {MAX_PAIRS:,} combinations. "
            "Remove the most complex loci from the annotation, or use --no-novel."
        )


def ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each member of each range: the range's number, and the member."""
    sizes = np.maximum(stops - starts, 0)
    _require_few(sizes.sum())
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) - (np.cumsum(sizes) - sizes - starts)[owner]


def _paths(graph: SpliceGraph, exons: pl.DataFrame) -> pl.DataFrame:
    into = graph.introns.select(donor="first", first=_LAST + 1, reads_in="reads")
    out_of = graph.introns.select(last=_FIRST - 1, acceptor="last", reads_out="reads")
    return _pairs(_pairs(exons, into, "first"), out_of, "last")


def _is_balanced() -> pl.Expr:
    """A rare splice site of a common exon makes no new exon: its two junctions differ greatly in depth."""
    reads = ("reads_in", "reads_out")
    return (pl.min_horizontal(reads) > 0) & (
        pl.max_horizontal(reads) <= NOVEL_IMBALANCE * pl.min_horizontal(reads)
    )


def _novel_exons(graph: SpliceGraph) -> pl.DataFrame:
    """Short stretches from one observed junction to the next that hold no intron, and are not annotated."""
    seen = graph.introns.filter(pl.col("reads") > 0)
    starts, ends = seen["last"].unique().to_numpy() + 1, seen["first"].unique().sort().to_numpy() - 1
    # A donor and then an acceptor within the stretch mean two exons, not one.
    beyond = np.iinfo(np.int64).max
    donors, acceptors = (np.append(np.unique(graph.introns[site]), beyond) for site in ("first", "last"))
    next_acceptor = acceptors[np.searchsorted(acceptors, donors[np.searchsorted(donors, starts, "right")])]
    limit = np.minimum(starts + LONGEST_NOVEL_EXON - 1, next_acceptor)
    owner, end = ranges(np.searchsorted(ends, starts), np.searchsorted(ends, limit, "right"))
    internal = graph.exons.drop_nulls(["donor", "acceptor"])
    return pl.DataFrame({"first": starts[owner], "last": ends[end]}).join(
        internal, on=["first", "last"], how="anti"
    )


def cassettes(paths: pl.DataFrame) -> pl.DataFrame:
    return paths.select("first", "last", inclusion=_flanks(), skipping=_one(_DONOR, _ACCEPTOR))


def _tandem_cassettes(graph: SpliceGraph) -> pl.DataFrame:
    """Two or more consecutive exons of a transcript that one junction skips."""
    exons = graph.exons.with_row_index("row").cast({"row": pl.Int64})
    blocks = (
        _pairs(exons.select("transcript", "row", "donor", "first"), _spans(graph), "donor")
        .join(exons.select("transcript", "last", "acceptor", last_row="row"), on=["transcript", "acceptor"])
        .filter(pl.col("last_row") > pl.col("row"))
    )
    # The outer junctions measure the event, so forms that differ only within the block are one event.
    owner, row = ranges(blocks["row"].to_numpy() - 1, blocks["last_row"].to_numpy() + 1)
    chains = (
        exons[row]
        .select(owner=owner, inclusion=_intron(_LAST + 1, _ACCEPTOR), digest=_LAST + _ACCEPTOR * 3)
        .group_by("owner", maintain_order=True)
        .agg(
            "inclusion",
            size=pl.len(),
            digest=(pl.col("digest") % 2**40).sum(),
            whole=~pl.col("digest").has_nulls(),
        )
    )
    return (
        blocks.hstack(chains)
        .filter("whole")
        .sort("size", "digest")
        .unique(_PATH, keep="first")
        .select("first", "last", "inclusion", skipping=_one(_DONOR, _ACCEPTOR))
    )


def _exclusive_exons(graph: SpliceGraph, paths: pl.DataFrame) -> pl.DataFrame:
    """Two exons between the same sites that no transcript has together. PSI is of the 5' one."""
    ordered = paths.sort("donor", "acceptor", "first", "last")
    pairs = pl.concat(
        ordered.hstack(ordered.shift(-step).rename(lambda name: name + "_b")).filter(
            pl.col("donor_b") == _DONOR, pl.col("acceptor_b") == _ACCEPTOR, pl.col("first_b") > _LAST + 1
        )
        for step in range(1, EXCLUSIVE_PARTNERS + 1)
    )
    # Without transcripts to go by, a junction from one exon to the other shows that they go together.
    joined = graph.introns.select(last=_FIRST - 1, first_b=_LAST + 1, link="reads", is_novel="novel")
    into = graph.introns.select(donor="first", first_b=_LAST + 1, reads="reads")
    pairs = pairs.join(joined, on=["last", "first_b"], how="left").join(into, on=["donor", "first_b"])
    pairs = pairs.filter(pl.col("link").is_null() | (pl.col("is_novel") & (pl.col("link") < pl.col("reads"))))
    together = _pairs(pairs, graph.exons.select("transcript", "last"), "last").join(
        graph.exons.select("transcript", first_b="first"), on=["transcript", "first_b"], how="semi"
    )
    return pairs.join(together, on=["last", "first_b"], how="anti").select(
        "first", "last", inclusion=_flanks(), skipping=_flanks("_b")
    )


def _alternative_donors(graph: SpliceGraph) -> pl.DataFrame:
    """Overlapping exons that end at different sites and splice to the same one. PSI is of the longer."""
    ends = graph.exons.drop_nulls("acceptor").group_by("last", "acceptor").agg(_FIRST.min())
    short = pl.col("last_right")
    return (
        _pairs(ends, ends, "acceptor")
        .filter(short.is_between(_FIRST, _LAST - 1))
        .select(
            first=short + 1,
            last="last",
            inclusion=_one(_LAST + 1, _ACCEPTOR),
            skipping=_one(short + 1, _ACCEPTOR),
        )
    )


def _alternative_acceptors(graph: SpliceGraph) -> pl.DataFrame:
    starts = graph.exons.drop_nulls("donor").group_by("donor", "first").agg(_LAST.max())
    short = pl.col("first_right")
    return (
        _pairs(starts, starts, "donor")
        .filter(short.is_between(_FIRST + 1, _LAST))
        .select("first", last=short - 1, inclusion=_one(_DONOR, _FIRST - 1), skipping=_one(_DONOR, short - 1))
    )


def _last_exons(graph: SpliceGraph) -> pl.DataFrame:
    """A last exon against a site beyond its end, spliced from the same donor. PSI is of the nearer."""
    entered = graph.exons.drop_nulls("donor")
    # Many annotated transcripts are cut short, and seem to end in what others show to be an internal exon.
    terminal = entered.join(entered.drop_nulls("acceptor"), on="first", how="anti")
    distal = pl.col("first_right")
    return (
        _pairs(
            terminal.group_by("donor", "first").agg(_LAST.max()),
            entered.select("donor", "first").unique(),
            "donor",
        )
        .filter(distal > _LAST)
        .select("first", "last", inclusion=_one(_DONOR, _FIRST - 1), skipping=_one(_DONOR, distal - 1))
    )


def retainable_introns(graph: SpliceGraph, retained: str) -> pl.DataFrame:
    """The annotated introns: "all", or those that lie within an "annotated" exon."""
    introns = graph.introns.filter(~pl.col("novel"))
    if retained == "annotated" and introns.height:
        exons = graph.exons.sort("first")
        before = np.searchsorted(exons["first"].to_numpy(), introns["first"].to_numpy()) - 1
        introns = introns.filter(exons["last"].cum_max().to_numpy()[before] > introns["last"].to_numpy())
    return introns.select("first", "last", **graph.places(introns["first"]))


def describe(graph: SpliceGraph, names: pl.DataFrame, found: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """EVENT_COLUMNS, `gene_id` and `novel`, in the order of the genome."""
    events = pl.concat(part.with_columns(type=pl.lit(kind)) for kind, part in found.items()).with_row_index()
    introns = (
        pl.concat(
            events.select("index", form=pl.lit(form), intron=form).filter(pl.col("intron").list.len() > 0)
            for form in ("inclusion", "skipping")
        )
        .explode("intron")
        .unnest("intron")
        .join(graph.introns, on=["first", "last"], how="left", maintain_order="left")
        .with_columns(start=low(), label=pl.format("{}-{}", low(), high()))
    )
    owners = introns.group_by("index").agg(
        gene_id=pl.col("gene").drop_nulls().first(), novel=pl.col("novel").fill_null(False).any()
    )
    events = events.join(owners, on="index").join(names, left_on="gene_id", right_on="gene")
    for form in ("inclusion", "skipping"):
        labels = introns.filter(pl.col("form") == form).sort("start").group_by("index").agg("label")
        events = events.drop(form).join(labels.rename({"label": form}), on="index", how="left")
    events = events.with_columns(
        **graph.places(events["first"]),
        gene="name",
        inclusion_introns=pl.col("inclusion").list.join(","),
        skipping_introns=pl.col("skipping").list.join(","),
    )
    return (
        events.with_columns(event=_name())
        .select(*EVENT_COLUMNS, "gene_id", "novel")
        .sort("chrom", "start", "end", "event")
    )


def _name() -> pl.Expr:
    """The type and the junctions that measure the event, so that no other annotation or sample changes it."""
    inclusion, skipping = pl.col("inclusion"), pl.col("skipping")
    introns = (
        pl.when(pl.col("type").is_in(["cassette", "tandem_cassette"]))
        .then(pl.format("{}:{}", inclusion.list.first(), inclusion.list.last()))
        .otherwise(
            pl.concat_str(inclusion.list.join(":"), skipping.list.join(":"), separator=":", ignore_nulls=True)
        )
    )
    return pl.format("{}:{}:{}:{}", "type", "chrom", introns, "strand")


def gene_names(exons: pl.DataFrame) -> pl.DataFrame:
    """Each `gene` and the `name` that it goes by: its symbol, or its ID where genes share the symbol."""
    names = exons.group_by("gene").agg(pl.col("name").min()).sort("gene")
    return names.with_columns(name=pl.when(pl.col("name").is_duplicated()).then("gene").otherwise("name"))
