"""Gene sets from GMT and GAF files, propagated through an OBO ontology."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.text import decode, read_bytes

_TERM_ID = r"[A-Za-z]+:\d+"
_GAF_COLUMNS = 15  # GAF 1.0 has these; later versions add two that may be left off


@dataclass
class Ontology:
    names: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    current: dict[str, str] = field(default_factory=dict)  # alternative or replaced ID -> the one in use

    def lineage(self, term: str) -> set[str]:
        """The term under its present ID, and all above it."""
        found = {self.current.get(term, term)}
        waiting = list(found)
        while waiting:
            new = set(self.parents.get(waiting.pop(), ())) - found
            found |= new
            waiting += new
        return found


def read_lines(path: Path) -> pl.Series:
    """Every line of a text file, without its ending."""
    return pl.Series("line", decode(read_bytes(path), path).splitlines(), dtype=pl.String)


def read_gene_sets(paths: Path | Sequence[Path], ontology: Path | None = None) -> pl.DataFrame:
    """Rows of `term`, `name`, `gene`, and `gene_id` (null but for GAF files)."""
    table = pl.concat(_read_one(path) for path in ([paths] if isinstance(paths, Path) else paths)).unique()
    name = pl.col("name").min().over("term")
    if ontology is not None:
        terms = read_ontology(ontology)
        used = table["term"].unique().sort().to_list()
        if not any(term in terms.names or term in terms.current for term in used):
            raise InputError(
                f"{ontology} has none of the gene sets' terms ({quoted(used)}); it has {quoted(terms.names)}."
            )
        above = pl.DataFrame({"term": used, "above": [list(terms.lineage(term)) for term in used]})
        table = table.join(above.explode("above"), on="term").select(
            "gene", "gene_id", term="above", name=pl.when(pl.col("term") == pl.col("above")).then("name")
        )
        name = pl.col("term").replace_strict(terms.names, default=None).fill_null(name)
    table = table.select("term", name.fill_null(pl.col("term")).alias("name"), "gene", "gene_id")
    return table.unique(["term", "gene", "gene_id"]).sort("term", "gene", "gene_id")


def genes_of_terms(gene_sets: pl.DataFrame, terms: Iterable[str]) -> tuple[str, ...]:
    """The genes of any of the terms, each given by its ID or its name, in any letter case."""
    known = gene_sets.select("term", "name").unique().sort("term")
    chosen: list[str] = []
    for term in terms:
        keys, wanted = pl.all().str.to_lowercase(), term.strip().lower()
        found = known.filter(pl.any_horizontal(keys == wanted))["term"]
        if found.is_empty():
            near = known.filter(pl.any_horizontal(keys.str.contains(wanted, literal=True)))["name"]
            advice = (
                f"Similar: {quoted(near)}." if len(near) else "A GAF file has names only with --ontology."
            )
            raise InputError(f'No gene set is called "{term}". {advice}')
        chosen.extend(found)
    return tuple(gene_sets.filter(pl.col("term").is_in(chosen))["gene"].unique().sort())


def read_ontology(path: Path) -> Ontology:
    """The terms of an OBO file. Only `is_a` and `part_of` lead upwards; `regulates` does not."""
    ontology, term, in_term = Ontology(), "", False
    lines = read_lines(path).str.strip_chars()
    for line in lines.filter(lines.str.contains(r"^(\[|(id|name|alt_id|is_a|relationship|replaced_by):)")):
        tag, _, value = line.partition(":")
        words = value.split()
        if line.startswith("["):
            in_term = line == "[Term]"
        elif not (in_term and words):
            continue
        elif tag == "id":
            term = words[0]
            ontology.names[term] = term
        elif tag == "name":
            ontology.names[term] = re.sub(r"\\(.)", r"\1", value.strip())
        elif tag == "alt_id":
            ontology.current[words[0]] = term
        elif tag == "replaced_by":
            ontology.current[term] = words[0]
        elif tag == "is_a" or (words[0] == "part_of" and len(words) > 1):
            ontology.parents.setdefault(term, []).append(words[0 if tag == "is_a" else 1])
    if not ontology.names:
        raise InputError(f"{path} has no [Term]. The ontology must be an OBO file, such as go-basic.obo.")
    return ontology


def _read_one(path: Path) -> pl.DataFrame:
    lines = read_lines(path)
    if (lines.head(10_000) == "[Term]").any():
        raise InputError(f"{path} is an ontology, which holds no genes. Give it to --ontology.")
    rows = lines.filter(~lines.str.contains(r"^([!#]|\s*$)")).str.split("\t").to_frame("cells")
    first = rows.item(0, 0).to_list() if rows.height else []
    is_gaf = len(first) >= _GAF_COLUMNS and re.fullmatch(_TERM_ID, first[4]) and "taxon:" in first[12].lower()
    table = _gaf(rows, path) if is_gaf or lines.head(50).str.starts_with("!gaf-version").any() else _gmt(rows)
    if table.is_empty():
        raise InputError(
            f"{path} holds no gene set. Give a GAF file, or a GMT file: on each line a term, a description "
            "and then genes, separated by tabs."
        )
    return table


def _gaf(rows: pl.DataFrame, path: Path) -> pl.DataFrame:
    cell = pl.col("cells").list
    if (short := rows.filter(cell.len() < _GAF_COLUMNS)).height:
        raise InputError(
            f"{path}: the row that begins {quoted(short.item(0, 0).head(3))} has fewer than the "
            f"{_GAF_COLUMNS} columns of a GAF file. Is the file cut short?"
        )
    return rows.filter(~cell.get(3).str.contains(r"(?i)(^|\|)NOT(\||$)")).select(
        term=cell.get(4), name=pl.lit(None, pl.String), gene=cell.get(2), gene_id=cell.get(1)
    )


def _gmt(rows: pl.DataFrame) -> pl.DataFrame:
    cell = pl.col("cells").list
    label, description = (cell.get(place).str.strip_chars(' "') for place in (0, 1))
    # Enrichr writes "name (GO:0000001)", with no description; others fill that with a link or a word.
    named = label.str.extract_groups(rf"^(?<name>.+) \((?<term>{_TERM_ID})\)$").struct
    described = pl.when(~description.str.contains(r"(?i)^(https?://.*|description|na|)$")).then(description)
    table = rows.filter(cell.len() > 2).select(
        term=named.field("term").fill_null(label),
        name=named.field("name").fill_null(described),
        gene=cell.slice(2),
        gene_id=pl.lit(None, pl.String),
    )
    return (
        table.explode("gene").with_columns(pl.col("gene").str.strip_chars(' "')).filter(pl.col("gene") != "")
    )
