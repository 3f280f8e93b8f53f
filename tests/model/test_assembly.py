import polars as pl
import pytest

from splicewire.errors import InputError
from splicewire.model.assembly import annotated_introns, require_same_assembly
from tests.formats.alignments.builders import gene_models


def introns_on(*chromosomes, shift=0):
    rows = [
        (chrom, start + shift, start + shift + 500, 10)
        for chrom in chromosomes
        for start in range(1000, 21_000, 1000)
    ]
    return pl.DataFrame(rows, schema=["chrom", "start", "end", "unique"], orient="row")


def test_introns_lie_between_the_exons_of_one_transcript():
    exons = gene_models(
        ("a", "1", "-", (50, 60), (1, 10), (61, 70)),
        ("a", "1", "-", (5, 10), (50, 55)),
        ("b", "1", "+", (90, 99)),
    )
    assert annotated_introns(exons).rows() == [("1", 11, 49, "-")]


def test_a_partial_annotation_passes():
    assert require_same_assembly(introns_on("chr1", "chr2"), introns_on("1").head(1), "s") == 1 / 40


def test_assemblies_that_agree_on_some_chromosomes_are_told_apart():
    junctions = pl.concat([introns_on("2L", "3L"), introns_on("2R", shift=7)])
    with pytest.raises(InputError, match=r'sample A: .*"2R".*another assembly'):
        require_same_assembly(junctions, introns_on("2L", "2R", "3L"), "sample A")
