"""Direct targets: accuracy on simulated and real data, speed, and the noticing of mismatched inputs.

python -m benchmarks.targets [simulated] [real] [motifs] [speed] [checks] [--full]
"""

import gzip
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import splicewire
from benchmarks.harness import DATA, SPLICEWIRE, measure, show, timed
from splicewire.cli.main import build_parser
from splicewire.cli.target_inputs import read_evidence
from splicewire.formats.peaks import read_peaks
from splicewire.formats.rmats import read_rmats
from splicewire.options.targets import TargetsOptions
from splicewire.simulate.targets import PLANTED_MAP, simulate_targets
from splicewire.targets import motifs
from splicewire.targets.comparison import found_at
from splicewire.targets.regions import REGION_NAMES, Reach, lay_out, touching
from splicewire.work import silent

RBFOX2 = "targets/rbfox2/se_events_motif_clip_flags_hepg2.hg38.tsv.gz"
HEPG2, K562 = (f"targets/rbfox2/eclip_{name}.hg38.bed.gz" for name in ("hepg2_rep1", "k562_idr"))
PTBP1 = ["targets/ptbp1/se_events_chr21.hg38.tsv.gz"]
PTBP1 += [f"targets/ptbp1/encode_kd_{kind}.rmats.hg38.tsv.gz" for kind in ("A3SS", "A5SS", "MXE")]
ICLIP = "targets/ptbp1/iclip_clusters.hg38.bed.gz"
METHODS = ("network", "splicing", "clip", "motif", "naive_bayes", "logistic_regression")


def evidence_of(*words):
    arguments = build_parser("targets").parse_args(["targets", *map(str, words)])
    return read_evidence(arguments, TargetsOptions(), silent, [])


def accuracy(result, truth, kind=None):
    """The regions that have their planted direction, the realised FDR at 5%, and each method's sensitivity.

    A call in the wrong direction is false. Each method makes as many calls as there are targets.
    """
    table = result.targets.join(truth, on="event").join(result.rankings, on="event")
    kinds = [kind] if kind else list(PLANTED_MAP)
    table = table.filter(pl.col("type").is_in(kinds))
    learnt = {(row[0], row[1]): np.sign(row[3] - row[4]) for row in result.rna_map.rows()}
    right = [
        learnt[one, region] == sign
        for one in kinds
        for region, sign in zip(REGION_NAMES, PLANTED_MAP[one], strict=False)
    ]
    calls, real = table.filter(pl.col("call") != "none"), (table["outcome"] != "none").to_numpy()
    found = {name: float(found_at(table[name].to_numpy(), real, real.sum()) / real.sum()) for name in METHODS}
    return right, calls.height, (calls["call"] != calls["outcome"]).mean(), found


def simulated(full):
    def rows():
        # Each type is fitted by itself, with no other to borrow from; then all are fitted together.
        for seed, kind in enumerate([*PLANTED_MAP, None], 100):
            size = (13_000 if full else 5000) * (1 if kind else 2)
            study = simulate_targets(size, types=[kind] if kind else list(PLANTED_MAP), seed=seed)
            result = splicewire.find_targets(study.evidence(), TargetsOptions(folds=10 if full else 5))
            right, calls, fdr, found = accuracy(result, study.truth, kind)
            yield kind or "all together", size, f"{sum(right)}/{len(right)}", calls, fdr, *found.values()

    show(["simulated", "events", "map right", "calls at FDR 0.05", "realised FDR", *METHODS], rows())


def with_k562_peaks(data, scores, tops=(25, 50, 100, 200)):
    """For each ranking of the RBFOX2 table's events: how many of its top exons have a K562 peak within 300 nt."""
    events = read_rmats(data / RBFOX2).events
    geometry = lay_out(events)
    pieces, peaks = geometry.pieces(Reach(300, 0)), geometry.line.place(read_peaks(data / K562))
    hits = touching(pieces.low, pieces.high, peaks["low"].to_numpy(), peaks["high"].to_numpy())
    has = np.bincount(pieces.cell % events.height, hits, events.height) > 0
    return {name: found_at(values, has, np.array(tops)).round(1).tolist() for name, values in scores.items()}


def rbfox2_rankings(data, result):
    rmats = read_rmats(data / RBFOX2)
    ours = rmats.events.join(result.rankings, on="event", maintain_order="left")
    return {
        "network": ours["network"].to_numpy(),
        "splicing alone: our odds": ours["splicing"].to_numpy(),
        "splicing alone: rMATS's p": -rmats.p,
        "splicing alone: size of change": np.abs(rmats.difference),
        "RAISE's posterior": rmats.table.numbers([rmats.table.require("raise_posterior")])[rmats.rows, 0],
    }


def real(full):
    given = ["--splicing", DATA / RBFOX2, "--control", 1, "--clip", DATA / HEPG2]
    result = splicewire.find_targets(evidence_of(*given))
    # RAISE's posterior also rests on motifs, so ours is shown with RAISE's own flags too.
    flagged = splicewire.find_targets(evidence_of(*given[:4], "--scores", DATA / RBFOX2))
    show(
        ["RBFOX2, bound", "events", "inclusion", "exclusion"],
        (row[1:5] for row in result.rna_map.rows()[1:4]),
    )
    scores = rbfox2_rankings(DATA, result)
    scores["network, on RAISE's flags"] = rbfox2_rankings(DATA, flagged)["network"]
    counts = with_k562_peaks(DATA, scores)
    show(
        ["with a K562 peak", "top 25", "top 50", "top 100", "top 200"],
        ([name, *row] for name, row in counts.items()),
    )
    given = ["--splicing", *(DATA / name for name in PTBP1), "--control", 2, "--clip", DATA / ICLIP]
    targets = splicewire.find_targets(evidence_of(*given)).targets
    by_type = targets.group_by("type").agg(
        pl.len(), (pl.col("call") != "none").sum(), (pl.col("p_none") < 0.5).sum()
    )
    show(["PTBP1", "events", "calls", "more likely than not"], by_type.sort("type").rows())


def tdp43_scores(data, motif):
    """Of every other sequence: whether it is bound, its score by a model of the rest, and its count of sites."""
    sequences, bound = [], []
    for kind in ("positives", "negatives"):
        with gzip.open(data / f"targets/motif_sequences/ICLIP_TDP43.{kind}.fa.gz", "rt") as lines:
            sequences += (read := [line.strip() for line in lines if line[0] != ">"])
        bound += [kind == "positives"] * len(read)
    bound, held, lengths = (
        np.array(bound),
        np.arange(len(bound)) % 2 == 1,
        np.array(list(map(len, sequences))),
    )
    windows = pl.DataFrame({"chrom": "all", "start": 1000 * np.arange(len(bound)) + 1, "strand": "+"})
    sites = motifs.find_sites(windows, sequences, motif).with_columns(
        low="start", conservation=np.nan, unpaired=np.nan
    )
    owner = sites["low"].to_numpy() // 1000
    model = motifs.train(
        sites.filter(~held[owner]),
        bound[owner][~held[owner]],
        lengths[bound & ~held].sum(),
        lengths[~bound & ~held].sum(),
    )
    scores = np.bincount(owner, motifs.site_scores(sites, model), len(bound))
    return bound[held], scores[held], np.bincount(owner, minlength=len(bound))[held]


def motif_model(full):
    from sklearn.metrics import average_precision_score, roc_auc_score

    def rows():
        for motif in ("UG", "UGU", "RUGY", "UGUG", "GURUG", "UGUGUG"):
            bound, *both = tdp43_scores(DATA, motif)
            yield (
                motif,
                *(
                    f"{metric(bound, one):.4f}"
                    for metric in (roc_auc_score, average_precision_score)
                    for one in both
                ),
            )

    show(["TDP-43, held out", "AUROC: model", "count", "average precision: model", "count"], rows())


def speed(full):
    def rows():
        for size in (1500, 15_000, 150_000)[: 3 if full else 2]:
            study = simulate_targets(size, types=["cassette"], datasets=4, background=1, seed=1)
            # Lone tags far from the events, as most of a genome's clusters are.
            extra = pl.DataFrame({"start": 100 * np.arange(17 * size) + len(study.genome["chr1"])})
            extra = extra.select(
                chrom=pl.lit("chr1"), strand=pl.lit("+"), start="start", end=pl.col("start") + 29
            )
            study = replace(study, tags=pl.concat([study.tags, extra]))
            evidence = study.evidence(motif := "YYAY")  # twice as common as YCAY, to pass a million sites
            seconds, result = timed(lambda evidence=evidence: splicewire.find_targets(evidence))
            with tempfile.TemporaryDirectory() as folder:
                words = [*study.write(Path(folder)), "--motif", motif, "-o", Path(folder, "results")]
                usage = measure(SPLICEWIRE, "targets", *words)
            yield size, sum(result.summary["clusters"].values()), evidence.sites.height, seconds, *usage

    splicewire.find_targets(simulate_targets(1000).evidence())  # compiles, and imports
    show(["events", "clusters", "motif sites", "function, s", "command, s", "command, MB"], rows())


def checks(full):
    def verdict(evidence, regulator=None):
        try:
            notes = splicewire.find_targets(evidence, TargetsOptions(regulator=regulator, folds=0)).summary[
                "notes"
            ]
        except splicewire.InputError as error:
            return f"stops: {error}"
        return next(
            (f"notes: {note}" for note in notes if "assembly" in note or "--control" in note), "nothing"
        )

    def given(table, control, peaks):
        return evidence_of("--splicing", DATA / table, "--control", control, "--clip", DATA / peaks)

    right = given(RBFOX2, 1, HEPG2)
    cases = {"RBFOX2 as it is": (right, "RBFOX2"), "PTBP1 as it is": (given(PTBP1[1], 2, ICLIP), "PTBP1")}
    for shift in (5000, 25_000, 100_000, 1_000_000):
        moved = right.clip.with_columns(pl.col("start", "end") + shift)
        cases[f"RBFOX2, peaks moved by {shift:,} nt"] = (replace(right, clip=moved),)
    cases["RBFOX2 events, FUS peaks on hg19"] = (given(RBFOX2, 1, "formats/peaks/FUS_Nakaya2013c_hg19.bed"),)
    cases["RBFOX2, swapped"] = given(RBFOX2, 2, HEPG2), "RBFOX2"
    cases["RBFOX2, swapped and unnamed"] = (given(RBFOX2, 2, HEPG2),)
    for table in PTBP1:
        cases[f"PTBP1, swapped: {Path(table).name}"] = given(table, 1, ICLIP), "PTBP1"
    show(["input", "verdict"], ([name, verdict(*case)] for name, case in cases.items()))


if __name__ == "__main__":
    parts = {"simulated": simulated, "real": real, "motifs": motif_model, "speed": speed, "checks": checks}
    for name in [word for word in sys.argv[1:] if word != "--full"] or parts:
        parts[name]("--full" in sys.argv)
