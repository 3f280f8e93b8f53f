"""Event structures from other tools' coordinates, and from the names that spell them out."""

import itertools

import polars as pl

from splicewire.model.events import EVENT_COLUMNS

STRUCTURE_COLUMNS = {name: kind for name, kind in EVENT_COLUMNS.items() if name not in ("event", "gene")}
SUPPA_NAME = r";(?:SE|MX|A5|A3|RI|AF|AL):[^:]+:\d+[-:][-:\d]+:[-+]$"

Span = tuple[pl.Expr, pl.Expr]  # the first and the last base
_PLUS = pl.col("strand") == "+"


def introns(*exons: Span) -> pl.Expr:
    """The introns between these exons, as events.tsv lists them."""
    gaps = [pl.format("{}-{}", left[1] + 1, right[0] - 1) for left, right in itertools.pairwise(exons)]
    return pl.concat_str(gaps, separator=",")


def _structure(kind: pl.Expr | str, segment: Span, inclusion: pl.Expr, skipping: pl.Expr) -> pl.Expr:
    return pl.struct(
        type=pl.lit(kind) if isinstance(kind, str) else kind,
        chrom=pl.col("chrom"),
        start=segment[0],
        end=segment[1],
        strand=pl.col("strand"),
        inclusion_introns=inclusion,
        skipping_introns=skipping,
    )


def _by_strand(plus: str, minus: str) -> pl.Expr:
    return pl.when(_PLUS).then(pl.lit(plus)).otherwise(pl.lit(minus))


def _cassette(left: Span, exon: Span, right: Span) -> pl.Expr:
    return _structure("cassette", exon, introns(left, exon, right), introns(left, right))


def _exclusive(left: Span, exon: Span, other: Span, right: Span) -> pl.Expr:
    return _structure("mutually_exclusive", exon, introns(left, exon, right), introns(left, other, right))


def _retained(left: Span, right: Span) -> pl.Expr:
    return _structure(
        "retained_intron", (left[1] + 1, right[0] - 1), pl.lit(None, pl.String), introns(left, right)
    )


def _longer_rightwards(long: Span, short: Span, right: Span) -> pl.Expr:
    kind = _by_strand("alternative_5", "alternative_3")
    return _structure(kind, (short[1] + 1, long[1]), introns(long, right), introns(short, right))


def _longer_leftwards(left: Span, long: Span, short: Span) -> pl.Expr:
    kind = _by_strand("alternative_3", "alternative_5")
    return _structure(kind, (long[0], short[0] - 1), introns(left, long), introns(left, short))


def _numbers(count: int) -> list[pl.Expr]:
    return [pl.col("numbers").list.get(place, null_on_oob=True) for place in range(count)]


def rmats_structures(events: pl.DataFrame, kind: str = "") -> pl.DataFrame:
    """STRUCTURE_COLUMNS from `chrom`, `strand` and `numbers`, the list of an rMATS row's coordinates.

    Without the `kind` (SE, MXE, RI, or ASS for either splice site), the way the exons lie tells it.
    """
    numbers = _numbers(8)
    first, second, third, fourth = ((numbers[place] + 1, numbers[place + 1]) for place in range(0, 8, 2))
    shares_start, shares_end = first[0] == second[0], first[1] == second[1]
    shapes = {
        "MXE": (
            fourth[1].is_not_null(),
            pl.when(_PLUS)
            .then(_exclusive(third, first, second, fourth))
            .otherwise(_exclusive(third, second, first, fourth)),
        ),
        "RI": (shares_start & (first[1] == third[1]), _retained(second, third)),
        "SE": ((second[1] < first[0]) & (first[1] < third[0]), _cassette(second, first, third)),
        "ASS": (
            shares_start | shares_end,
            pl.when(third[0] > first[0])
            .then(_longer_rightwards(first, second, third))
            .otherwise(_longer_leftwards(third, first, second)),
        ),
    }
    shape = shapes[kind][1] if kind else pl.coalesce(pl.when(fits).then(one) for fits, one in shapes.values())
    return events.select(shape.struct.unnest())


def _suppa_structures(events: pl.DataFrame) -> pl.DataFrame:
    """SUPPA's numbers are the exon bases beside each intron, and the outer ends of terminal exons.

    Its PSI is that of the form named first, on either strand.
    """
    numbers = _numbers(8)
    kind = pl.col("kind")

    def exon(start: int, end: int | None = None) -> Span:
        return numbers[start], numbers[start if end is None else end]

    on_the_right = (kind.is_in(["A5", "AF"])) != _PLUS  # whether the part that varies follows the intron
    terminal = pl.when(kind == "AF").then(pl.lit("first_exon")).otherwise(pl.lit("last_exon"))
    shape = (
        pl.when(kind == "SE")
        .then(_cassette(exon(0), exon(1, 2), exon(3)))
        .when(kind == "MX")
        .then(_exclusive(exon(0), exon(1, 2), exon(5, 6), exon(3)))
        .when(kind == "RI")
        .then(_retained(exon(0, 1), exon(2, 3)))
        .when(kind.is_in(["A5", "A3"]) & on_the_right)
        .then(_longer_leftwards(exon(0), exon(1), exon(3)))
        .when(kind.is_in(["A5", "A3"]))
        .then(_longer_rightwards(exon(0), exon(2), exon(1)))
        .when(on_the_right)
        .then(_structure(terminal, exon(1, 2), introns(exon(0), exon(1)), introns(exon(3), exon(4))))
        .otherwise(_structure(terminal, exon(0, 1), introns(exon(1), exon(2)), introns(exon(4), exon(5))))
    )
    return events.select(shape.struct.unnest())


def _plain_structures(events: pl.DataFrame) -> pl.DataFrame:
    unknown = pl.lit(None, pl.String)
    start, end = _numbers(2)
    return events.select(_structure(unknown, (start, end), unknown, unknown).struct.unnest())


_NUMBER = r"\d{1,12}"
_NAMINGS = (
    (
        rf"^(?<gene>.+);(?<kind>SE|MX|A5|A3|RI|AF|AL):(?<chrom>[^:]+):(?<numbers>{_NUMBER}(?:[-:]{_NUMBER})+)"
        r":(?<strand>[-+])$",
        _suppa_structures,
    ),
    (  # the names that read_rmats makes
        rf"^(?<gene>)(?:SE|MXE|RI|A5SS|A3SS):(?<chrom>[^:]+):(?<strand>[-+])(?<numbers>(?::{_NUMBER}-{_NUMBER}){{3,4}})$",
        rmats_structures,
    ),
    (  # the first columns of an rMATS row, joined
        rf"^(?:[^_]+_(?<gene>.+?)_)?(?<chrom>chr.+)_(?<strand>[-+])(?<numbers>(?:_{_NUMBER}_{_NUMBER}){{3,4}})$",
        rmats_structures,
    ),
    (
        rf"^(?<gene>)(?<chrom>[^:\s]+):(?<numbers>{_NUMBER}-{_NUMBER})(?::(?<strand>[-+])|:\.)?$",
        _plain_structures,
    ),
)


def structures_of_names(names: pl.Series) -> pl.DataFrame:
    """`event`, `gene` and STRUCTURE_COLUMNS for those of the names that spell out coordinates."""
    found = [pl.DataFrame(schema=EVENT_COLUMNS)]
    for pattern, structures in _NAMINGS:
        fits = names.str.contains(pattern)
        if fits.any():
            fitting, names = names.filter(fits), names.filter(~fits)
            parts = fitting.str.extract_groups(pattern).struct.unnest()
            parts = parts.with_columns(pl.col("numbers").str.extract_all("[0-9]+").cast(pl.List(pl.Int64)))
            genes = parts["gene"].replace(["", "NA"], None)
            found.append(structures(parts).with_columns(event=fitting, gene=genes).select(*EVENT_COLUMNS))
    return pl.concat(found)
