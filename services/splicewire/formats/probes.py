"""Tiling-array signals, as .sgr, bedGraph or wiggle."""

import hashlib
from pathlib import Path

import polars as pl

from splicewire.errors import InputError
from splicewire.formats.text import read_bytes

_WORD = pl.col("words").list


def read_probes(path: Path) -> tuple[pl.DataFrame, str]:
    """`chrom`, `start`, `end` (1-based) and `signal`, in the order of the genome; and the file's checksum."""
    data = read_bytes(path)
    text = (
        pl.Series("text", [data.decode("utf-8-sig", "replace")]).str.split("\n").explode().str.strip_chars()
    )
    lines = (
        text.to_frame()
        .with_row_index("line", 1)
        .filter(~pl.col("text").str.contains(r"^(?:$|#|track\b|browser\b)"))
        .with_columns(words=pl.col("text").str.replace_all(r" [ \t]*|\t[ \t]+", "\t").str.split("\t"))
    )
    if lines.is_empty():
        raise InputError(f"{path} holds no probe.")
    first = lines["words"][0]
    if first[0] in ("variableStep", "fixedStep"):
        probes = _wiggle(lines)
    elif len(first) in (3, 4):
        start = _number(1) + (len(first) == 4)  # bedGraph is 0-based
        probes = lines.select(
            "line",
            chrom=_WORD.first(),
            start=start,
            end=_number(len(first) - 2),
            signal=pl.when(_WORD.len() == len(first)).then(_signal()),
        )
    else:
        raise InputError(f"{path} is not a file of probe signals. Give .sgr, bedGraph or wiggle.")
    sound = pl.col("start").is_between(0, pl.col("end")) & pl.col("signal").is_finite()
    wrong = probes.filter(~(sound & pl.col("chrom").is_not_null()).fill_null(False))
    if wrong.height:
        raise InputError(
            f"{path}, line {wrong['line'][0]}: a probe needs a chromosome, a position and a signal."
        )
    place = ("chrom", "start", "end")
    probes = probes.drop("line").sort(*place, "signal")
    if probes.select(pl.struct(place).rle_id().max() + 1 < pl.len()).item():  # a probe that is spotted twice
        probes = probes.group_by(place, maintain_order=True).mean()
    return probes, "sha256:" + hashlib.sha256(data).hexdigest()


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
