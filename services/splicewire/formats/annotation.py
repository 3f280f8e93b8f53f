"""Gene models from GTF or GFF3, in the dialects of Ensembl, GENCODE, RefSeq, FlyBase and UCSC."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import polars as pl

from splicewire.errors import InputError, LimitError
from splicewire.formats.text import read_chunks
from splicewire.model.annotation import EXON_COLUMNS

MAX_BYTES = 32 * 2**30
MAX_POSITION = 2**32 - 1
_MAX_LINE = 2**26
_LARGE_BYTES = 2**28
_FIELDS = ("chrom", "source", "feature", "start", "end", "score", "strand", "frame", "attributes")
# Rows that are never the parent of an exon, and make up most of a GFF3 file.
_LEAVES = ("CDS", "five_prime_UTR", "three_prime_UTR", "intron", "start_codon", "stop_codon", "match_part")
_ANCESTORS = 3  # an exon's miRNA, its primary transcript, and its gene


def read_annotation(path: Path) -> pl.DataFrame:
    """EXON_COLUMNS, in the file's order. An exon of several transcripts has a row for each."""
    exons, others, repeats, is_gff, line = [], [], bytearray(), None, 1
    blocks = _blocks(path)
    while (block := next(blocks, None)) is not None:
        rows, line = _rows(block, line, path)
        if rows.is_empty():
            continue
        is_exon = pl.col("feature").is_in(["exon", "Exon", "EXON"])
        if is_gff is None:
            is_gff = rows["attributes"].head(1000).str.contains(r"(?:^|;) ?(?:ID|Parent)=").any()
            if not is_gff and _is_large(path):
                from splicewire.formats.gtf_thinning import thinned

                blocks = thinned(blocks, line, repeats)
        placed = _placed(rows.filter(is_exon), path)
        if is_gff:
            exons.append(placed.with_columns(transcript=_gff_value("Parent")).drop("attributes"))
            others.append(_gff_parents(rows.filter(~is_exon, ~pl.col("feature").is_in(_LEAVES))))
        else:
            exons.append(_gtf_exons(placed))
            others.append(_gtf_symbols(placed.with_columns(exons[-1]["gene"])))
            if others[-1].height < exons[-1]["gene"].n_unique():
                genes = rows.filter(pl.col("feature").is_in(["gene", "transcript", "mRNA"]))
                others.append(_gtf_symbols(genes.with_columns(_gtf_id(genes, "gene_id").alias("gene"))))
    if not sum(part.height for part in exons):
        raise InputError(
            f"{path} has no exon rows. Give a GTF or GFF3 file: nine columns, separated by tabs."
        )
    table, about = pl.concat(exons), pl.concat(others)
    del exons, others
    orphans = table.filter(pl.col("transcript").is_null())
    if orphans.height:
        lacking = "Parent" if is_gff else "transcript_id or gene_id"
        raise InputError(f"{path}, line {orphans['line'][0]}: the exon has no {lacking}.")
    if is_gff:
        table = _with_gff_genes(table, about)
    else:
        table = table.join(about.unique("gene", keep="first"), on="gene", how="left", maintain_order="left")
    has_no_genes = (table["gene"] == table["transcript"].str.replace(r"_dup\d+$", "")).all()
    table = table.with_columns(name=pl.coalesce("name", "gene"))
    if repeats:
        table = _with_repeats(table, np.frombuffer(repeats, np.uint32).reshape(-1, 3))
    return (_with_genes_by_overlap(table) if has_no_genes else table).select(*EXON_COLUMNS).rechunk()


def _is_large(path: Path) -> bool:
    """Whether thinning saves more time than loading its compiled code takes."""
    return path.stat().st_size * (1 if path.suffix != ".gz" else 20) > _LARGE_BYTES


def _with_repeats(exons: pl.DataFrame, repeats: np.ndarray) -> pl.DataFrame:
    """Put the exons that thinning took out back in, each after the row that it repeats."""
    sizes = 1 + np.diff(repeats[:, 0].searchsorted(exons["line"].to_numpy()), append=len(repeats))
    sources = np.repeat(np.arange(exons.height, dtype=np.uint32), sizes)
    is_repeat = np.append(False, sources[1:] == sources[:-1])
    places = {name: np.repeat(exons[name].to_numpy(), sizes) for name in ("start", "end")}
    places["start"][is_repeat], places["end"][is_repeat] = repeats[:, 1], repeats[:, 2]
    return exons.drop("line", *places).rechunk()[sources].with_columns(**places)


def _blocks(path: Path) -> Iterator[bytes]:
    """Whole lines, some megabytes at a time, up to the sequences that may end a GFF3 file."""
    rest = b""
    for chunk in read_chunks(path, MAX_BYTES):
        cut = chunk.rfind(b"\n") + 1
        block, rest = (rest + memoryview(chunk)[:cut], chunk[cut:]) if cut else (b"", rest + chunk)
        if len(rest) > _MAX_LINE:
            raise LimitError(f"{path} has a line of over {_MAX_LINE >> 20} MiB. Give a GTF or GFF3 file.")
        if b"#" in block and b"##FASTA" in block:
            rest = block.partition(b"##FASTA")[0]
            break
        yield block
    yield rest


def _rows(block: bytes, line: int, path: Path) -> tuple[pl.DataFrame, int]:
    """The rows that describe a feature, as text, numbered from `line`; and the number of the next line."""
    # The first line sets the width for polars, and a file's own first line is often a comment.
    header = "\t".join(_FIELDS).encode() + b"\n"
    try:
        rows = pl.read_csv(
            header + (block.removeprefix(b"\xef\xbb\xbf") if line == 1 else block),
            separator="\t",
            quote_char=None,
            columns=[name for name in _FIELDS if name not in ("source", "score", "frame")],
            infer_schema=False,
            truncate_ragged_lines=True,
            encoding="utf8-lossy",
        ).with_row_index("line", line)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is not a GTF or GFF3 file: {str(error).splitlines()[0]}") from error
    features = rows.filter(~pl.col("chrom").str.starts_with("#"), pl.col("feature").is_not_null())
    return features, line + rows.height


def _placed(rows: pl.DataFrame, path: Path) -> pl.DataFrame:
    """Exon rows with checked coordinates."""
    rows = rows.drop("feature").with_columns(
        pl.col("start", "end").cast(pl.Int64, strict=False), pl.col("strand").replace("?", ".")
    )
    sound = pl.col("start").is_between(1, pl.col("end")) & (pl.col("end") <= MAX_POSITION)
    wrong = rows.filter(~(sound & pl.col("strand").is_in(["+", "-", "."])).fill_null(False))
    if wrong.height:
        raise InputError(
            f"{path}, line {wrong['line'][0]}: an exon needs a start of 1 or more, an end between that and "
            f"{MAX_POSITION:,}, and a strand of +, - or '.'. Is the file cut short?"
        )
    return rows


def _gtf_id(rows: pl.DataFrame, key: str) -> pl.Series:
    """An attribute that may be quoted or not; null where it is absent or empty."""
    text = rows["attributes"]
    # Cutting at a literal is several times faster than a pattern with a group, and nearly always enough.
    parts = text.str.splitn(f'{key} "', 2).struct
    before, value = parts.field("field_0"), parts.field("field_1").str.splitn('"', 2).struct.field("field_0")
    if value.has_nulls() or not (before.str.ends_with(" ") | (before == "")).all():
        pattern = rf'(?:^|;)\s*{key}\s+("[^"]*"|[^";\s]+)'
        value = text.str.extract(pattern).str.strip_chars('"')
    return value.replace("", None)


def _gtf_exons(rows: pl.DataFrame) -> pl.DataFrame:
    gene, transcript = _gtf_id(rows, "gene_id"), _gtf_id(rows, "transcript_id")
    return rows.drop("attributes").with_columns(
        gene=_copied(gene.fill_null(transcript)), transcript=_copied(transcript.fill_null(gene))
    )


def _copied(text: pl.Series) -> pl.Series:
    """Text that no longer keeps alive the block that it was cut from."""
    return text + ""


def _gtf_symbols(rows: pl.DataFrame) -> pl.DataFrame:
    symbols = (
        pl.col("attributes").str.extract(rf'(?:^|;)\s*{key} "([^"]+)"')
        for key in ("gene_name", "gene_symbol", "gene")
    )
    return (
        rows.filter(pl.col("gene").is_first_distinct()).select("gene", name=pl.coalesce(symbols)).drop_nulls()
    )


def _gff_value(key: str) -> pl.Expr:
    return pl.col("attributes").str.extract(rf"(?:^|;) ?{key}=([^;]+)")


def _gff_parents(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(
        id=_gff_value("ID"),
        parent=_gff_value("Parent").str.replace(",.*", ""),
        name=pl.coalesce(map(_gff_value, ("gene_name", "Name", "gene"))),
    ).drop_nulls("id")


def _with_gff_genes(exons: pl.DataFrame, features: pl.DataFrame) -> pl.DataFrame:
    """An exon's gene is its furthest ancestor. IDs lose the prefixes that the matching GTF does not have."""
    features = features.unique("id", keep="first")
    exons = exons.with_columns(pl.col("transcript").str.split(",")).explode("transcript")
    genes = exons.select(pl.col("transcript").unique()).with_columns(id="transcript")
    for _ in range(_ANCESTORS):
        genes = genes.join(features, on="id", how="left").select("transcript", id=pl.coalesce("parent", "id"))
    genes = genes.join(features, on="id", how="left")
    prefix = r"^(?:gene[:-]|transcript:|rna-)"
    genes = genes.with_columns(
        gene=_unescaped(genes["id"].str.replace(prefix, "")),
        label=_unescaped(genes["transcript"].str.replace(prefix, "")),
        name=_unescaped(genes["name"]),
    )
    return exons.join(genes, on="transcript", how="left", maintain_order="left").with_columns(
        transcript="label"
    )


def _unescaped(text: pl.Series) -> pl.Series:
    escaped = text.filter(text.str.contains("%", literal=True)).unique()
    return text.replace({one: unquote(one) for one in escaped}) if len(escaped) else text


def _with_genes_by_overlap(exons: pl.DataFrame) -> pl.DataFrame:
    """Transcripts whose exons overlap on one strand are one gene, named after the first of them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ordered = exons.with_row_index("row").sort("chrom", "strand", "start")
    reached = pl.col("end").cum_max().shift().over("chrom", "strand").fill_null(0)
    links = ordered.select(
        transcript=pl.struct("chrom", "strand", "transcript").rank("dense") - 1,
        stretch=(pl.col("start") > reached).cum_sum() - 1 + exons.height,
    )
    size = 2 * exons.height
    ends = links["transcript"].to_numpy(), links["stretch"].to_numpy()
    _, component = connected_components(
        coo_array((np.ones(exons.height), ends), (size, size)), directed=False
    )
    return (
        ordered.with_columns(locus=component[ends[0]])
        .with_columns(gene=pl.col("gene").min().over("locus"), name=pl.col("name").min().over("locus"))
        .sort("row")
    )
