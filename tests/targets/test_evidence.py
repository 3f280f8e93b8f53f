"""Regions, CLIP clusters, motif sites and splicing errors, against slow and obvious versions."""

import itertools
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix
from splicewire.options.targets import IUPAC
from splicewire.targets import clip, motifs
from splicewire.targets.events import internal_exons, unite
from splicewire.targets.regions import REGION_NAMES, Line, Pieces, Reach, lay_out
from splicewire.targets.splicing import compare_groups


def events(*rows):
    return pl.DataFrame(rows, schema=EVENT_COLUMNS, orient="row")


@pytest.mark.parametrize(
    ("kind", "start", "end", "strand", "included", "skipped", "expected"),
    [
        ("cassette", 2001, 2100, "+", "1001-2000,2101-2250", "1001-2250",
         {"upstream": [(1001, 1050), (1801, 2000)], "exon": [(2001, 2100)], "downstream": [(2101, 2250)]}),
        ("cassette", 2001, 2100, "-", "1001-2000,2101-2250", "1001-2250",
         {"downstream": [(1001, 1050), (1801, 2000)], "exon": [(2001, 2100)], "upstream": [(2101, 2250)]}),
        ("alternative_5", 2001, 2030, "+", "2031-2200", "2001-2200",
         {"upstream": [(1901, 2000)], "exon": [(2001, 2030)], "downstream": [(2031, 2200)]}),
        ("alternative_3", 2001, 2030, "-", "2031-2200", "2001-2200",
         {"downstream": [(1901, 2000)], "exon": [(2001, 2030)], "upstream": [(2031, 2200)]}),
        ("mutually_exclusive", 301, 350, "+", "101-300,351-400", "101-150,201-400",
         {"upstream": [(101, 150)], "exon": [(151, 200)], "middle": [(201, 300)], "second_exon": [(301, 350)],
          "downstream": [(351, 400)]}),
        ("tandem_cassette", 201, 1400, "+", "101-200,301-1300,1401-1500", "101-1500",
         {"upstream": [(101, 200)], "exon": [(201, 300), (301, 600), (1001, 1300), (1301, 1400)],
          "downstream": [(1401, 1500)]}),
    ],
)  # fmt: skip
def test_regions(kind, start, end, strand, included, skipped, expected):
    geometry = lay_out(events(("e", kind, "g", "1", start, end, strand, included, skipped)))
    found = {}
    for region, low, high in sorted(zip(*geometry.pieces(Reach(200, 50)), strict=True)):
        found.setdefault(REGION_NAMES[region], []).append(
            (low - geometry.origins[0], high - geometry.origins[0])
        )
    assert found == expected


@given(
    st.lists(st.tuples(st.integers(1, 200), st.integers(0, 30), st.integers(1, 5)), min_size=1, max_size=20)
)
def test_clusters_are_overlapping_tags_with_their_highest_pile(tags):
    table = pl.DataFrame([("1", start, start + more, "+", float(height)) for start, more, height in tags],
                         schema=["chrom", "start", "end", "strand", "height"], orient="row")  # fmt: skip
    line = Line(table)
    clusters, origin = clip.cluster(table, line), line.origins(table)[0]
    pile, varied = np.zeros(500), table["height"].n_unique() > 1
    for start, more, height in tags:
        pile[2 * start : 2 * (start + more) + 1] += (
            height if varied else 1
        )  # half steps part tags that only abut
    runs = [list(run) for covered, run in itertools.groupby(range(500), lambda at: pile[at] > 0) if covered]
    expected = [(run[0] // 2, run[-1] // 2, pile[run].max()) for run in runs]
    assert list(zip(clusters.low - origin, clusters.high - origin, clusters.height, strict=True)) == expected
    for low, high in [(1, 50), (40, 43), (100, 230)]:
        pieces = Pieces(np.array([0]), np.array([low + origin]), np.array([high + origin]))
        total = sum(
            height
            for first, last, height in expected
            if 2 * (min(last, high) - max(first, low) + 1) >= min(last - first, high - low) + 1
        )
        assert clip.summed_heights(clusters, pieces, 1)[0] == total


@given(
    st.lists(st.text("ACGTacgtN", max_size=60), min_size=1, max_size=4),
    st.sampled_from(["YCAY", "UG", "RNK"]),
)
def test_sites_are_those_of_a_regular_expression_on_both_strands(sequences, motif):
    strands = ["+-"[number % 2] for number in range(len(sequences))]
    windows = pl.DataFrame(
        {"chrom": "1", "start": [1000 * n + 1 for n in range(len(strands))], "strand": strands}
    )
    pattern, expected = "(?=({}))".format("".join(f"[{IUPAC[letter]}]" for letter in motif)), set()
    for (_, origin, strand), bases in zip(windows.rows(), map(str.upper, sequences), strict=True):
        rna = bases if strand == "+" else bases.translate(str.maketrans("ACGT", "TGCA"))[::-1]
        for match in re.finditer(pattern, rna):
            offset = match.start() if strand == "+" else len(rna) - match.end(1)
            expected.add((origin + offset, strand, match[1].replace("T", "U")))
    assert (
        set(motifs.find_sites(windows, sequences, motif).select("start", "strand", "word").rows()) == expected
    )


@pytest.mark.parametrize("seed", range(8))
def test_viterbi_finds_the_best_of_all_paths(seed):
    random, moves = np.random.default_rng(seed), np.log([[0.8, 0.2], [0.3, 0.7]])
    opening, linked = random.normal(0.5, 1.5, (2, 7))

    def score(path):  # 0 is background, 1 opens a cluster, 2 continues one
        total = 0
        for site, (last, state) in enumerate(itertools.pairwise((0, *path))):
            if state == 2:
                total += moves[1, 1] + linked[site] if last else -np.inf
            else:
                total += (moves[1, 0] if last else 0) + (
                    moves[0, 1] + opening[site] if state else moves[0, 0]
                )
        return total + (moves[1, 0] if path[-1] else 0)

    best = max(itertools.product(range(3), repeat=7), key=score)
    assert motifs.viterbi(opening, linked, moves).tolist() == [state == 2 for state in best]


def test_a_cluster_needs_three_close_sites_but_a_long_motif_scores_alone():
    def scores(positions, spacing):
        details = dict.fromkeys(motifs.DETAILS, np.nan)
        sites = pl.DataFrame({"low": positions, "word": "UCAU", **details})
        model = motifs.train(sites, np.zeros(len(positions), bool), 0, spacing * len(positions))
        return motifs.site_scores(sites, model)

    common = scores([100, 104, 200, 240, 280, 400, 404, 408, 412], 64)
    assert common[:5].max() < 0.1 and common[5:].min() > 0.5
    assert scores([100, 9000], 4096).min() > 1


def test_folding_tells_a_loop_from_a_stem_on_either_strand():
    rna = "GGGCCUCACGGCG" + "AAUCAUAA" + "CGCCGUGAGGCCC"
    plus = rna.replace("U", "T")
    sequences = [plus, plus.translate(str.maketrans("ACGT", "TGCA"))[::-1]]
    windows = pl.DataFrame({"chrom": "1", "start": [1, 101], "strand": ["+", "-"]})
    sites = motifs.find_sites(windows, sequences, "YCAY")
    sites = sites.with_columns(unpaired=motifs.unpaired_shares(sites, windows, sequences, lambda: None))
    assert sites.height == 4 and ((sites["unpaired"] > 0.5) == (sites["word"] == "UCAU")).all()


@pytest.mark.parametrize("replicates", [1, 3])
def test_errors_match_the_scatter_of_events_that_do_not_change(replicates):
    random, count = np.random.default_rng(0), 3000
    depth = random.poisson(random.lognormal(4, 1, (count, 1)) + 5, (count, 2 * replicates)) + 1
    logits = random.normal(0, 1, (count, 1)) + random.normal(0, 0.2, depth.shape)
    names = tuple(map(str, range(count))), tuple(map(str, range(2 * replicates)))
    psi = Matrix(random.binomial(depth, 1 / (1 + np.exp(-logits))) / depth, *names)
    groups = psi.select(columns=names[1][:replicates]), psi.select(columns=names[1][replicates:])
    table = compare_groups(*groups, Matrix(depth, *names))
    assert 0.85 < (table["change"] / table["error"]).std() < 1.1


def test_tables_are_united_by_structure_and_the_annotation_adds_the_other_exons():
    first = events(("a", "cassette", "g", "chr1", 201, 250, "+", "101-200,251-300", "101-300"))
    second = pl.concat(
        [
            first.with_columns(event=pl.lit("b"), chrom=pl.lit("1")),
            first.with_columns(event=pl.lit("c"), end=pl.col("end") + 10),
        ]
    )
    united, names = unite([first, second])
    assert united["event"].to_list() == names[1].to_list() == ["a", "c"]
    exons = pl.DataFrame({"start": [1, 201, 301, 501], "end": [100, 250, 400, 600]})
    exons = exons.with_columns(
        chrom=pl.lit("1"), strand=pl.lit("+"), transcript=pl.lit("t"), name=pl.lit("g")
    )
    assert internal_exons(exons, united).rows() == [
        ("1:301-400:+", "cassette", "g", "1", 301, 400, "+", "251-300,401-500", "251-500")
    ]
