"""Tiling-array signals, as .sgr, bedGraph or wiggle."""

from pathlib import Path

import polars as pl

from splicewire.errors import InputError
from splicewire.formats.sample_counts import RowFile

_WORD = pl.col("words").list
_PLACE = ("chrom", "start", "end")


def read_probes(path: Path) -> tuple[pl.DataFrame, str]:
    """`chrom`, `start`, `end` (1-based) and `signal`, once for each probe; and the file's checksum."""
    file = RowFile(path)
    if not file.data:
        raise InputError(f"{path} holds no probe.")
    words = b" ".join(file.first).split()
    width = len(words)
    if words[:1] in ([b"variableStep"], [b"fixedStep"]):
        probes = _wiggle(_lines(file))
    elif width in (3, 4):
        probes = _columns(file, width).with_columns(pl.col("start") + (width == 4))  # bedGraph is 0-based
    else:
        raise InputError(f"{path} is not a file of probe signals. Give .sgr, bedGraph or wiggle.")
    sound = (pl.col("start") <= pl.col("end")) & pl.col("signal").is_finite() & pl.col("chrom").is_not_null()
    file.refuse(probes, ~sound.fill_null(False), "a probe needs a chromosome, a position and a signal")
    probes = probes.select(*_PLACE, "signal")
    opens = (pl.col("chrom") != pl.col("chrom").shift()).fill_null(True)
    in_order = (opens | (pl.col("start").diff() > 0)).all() & pl.col("chrom").filter(opens).is_unique().all()
    if not probes.select(in_order).item():  # so a probe may be spotted twice
        probes = probes.sort(pl.all()).group_by(_PLACE, maintain_order=True).mean()
    return probes, file.checksum


def _columns(file: RowFile, width: int) -> pl.DataFrame:
    if not any(mark in file.data for mark in (b" ", b"#")):  # as usual, and five times faster
        ends = {"end": (2, pl.Int64)} if width == 4 else {}
        probes = file.read(
            {"chrom": (0, pl.String), "start": (1, pl.Int64), **ends, "signal": (width - 1, pl.Float32)}
        )
        return probes if ends else probes.with_columns(end="start")
    signal = pl.when(_WORD.len() == width).then(_signal())
    return _lines(file).select(
        "line", chrom=_WORD.first(), start=_number(1), end=_number(width - 2), signal=signal
    )


def _lines(file: RowFile) -> pl.DataFrame:
    """Each line of data as `text` and as `words`."""
    return (
        pl.Series("text", [file.data.decode(errors="replace")])
        .str.split("\n")
        .explode()
        .str.strip_chars()
        .to_frame()
        .with_row_index("line", file.skipped + 1)
        .filter(~pl.col("text").str.contains(r"^(?:$|#|track\b|browser\b)"))
        .with_columns(words=pl.col("text").str.replace_all(r" [ \t]*|\t[ \t]+", "\t").str.split("\t"))
    )


def _number(place: int) -> pl.Expr:
    return _WORD.get(place, null_on_oob=True).cast(pl.UInt32, strict=False).cast(pl.Int64)


def _signal() -> pl.Expr:
    return _WORD.last().cast(pl.Float32, strict=False)


def _wiggle(lines: pl.DataFrame) -> pl.DataFrame:
    """Each declaration sets the chromosome, and how the values that follow it are placed."""
    declares = _WORD.first().is_in(["variableStep", "fixedStep"])
    settings = lines.filter(declares).select(
        is_fixed=_WORD.first() == "fixedStep",
        chrom=pl.col("text").str.extract(r"\schrom=(\S+)"),
        **{
            name: pl.col("text").str.extract(rf"\s{name}=(\d{{1,9}})\b").cast(pl.Int64)
            for name in ("start", "step", "span")
        },
    )
    values = lines.with_columns(block=declares.cum_sum() - 1).filter(~declares)
    values = values.hstack(settings[values["block"]])
    stepped = pl.col("start") + pl.col("step").fill_null(1) * pl.int_range(pl.len()).over("block")
    start = pl.when("is_fixed").then(stepped).otherwise(_number(0))
    return values.select(
        "line",
        "chrom",
        start=start,
        end=start + pl.col("span").fill_null(1) - 1,
        signal=pl.when(_WORD.len() == 2 - pl.col("is_fixed")).then(_signal()),
    )
