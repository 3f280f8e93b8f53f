"""Run every command once while the image is built, so that its kernels are compiled and it is known to work."""

from pathlib import Path
from tempfile import TemporaryDirectory

from splicewire.cli.main import main
from splicewire.simulate.targets import simulate_targets

SAM = "@SQ\tSN:1\tLN:1000\nread\t0\t1\t81\t60\t20M100N20M\t*\t0\t0\t*\t*\n"
EXON = '1\t.\texon\t{}\t{}\t.\t+\t.\tgene_id "gene"; transcript_id "transcript";\n'


def run(*words: object) -> None:
    if status := main([str(word) for word in words]):
        raise SystemExit(status)


with TemporaryDirectory() as name:
    folder = Path(name)
    demo, study = folder / "demo", folder / "study"
    run("demo", "--server=embedded", "-o", demo)
    run("influence", "--network", demo, "-o", folder / "influence")
    run("simulate", "--kind=junctions", "--events=60", "-o", study)
    inputs = ("--samples", study / "samples.csv", "--gtf", study / "annotation.gtf")
    run("run", *inputs, "--regulators", study / "regulators.txt", "--preset=paper", "-o", folder / "paper")
    (folder / "reads.sam").write_text(SAM)
    (folder / "genes.gtf").write_text(EXON.format(1, 100) + EXON.format(201, 300))
    run("count", folder / "reads.sam", "--gtf", folder / "genes.gtf", "-o", folder / "counts")
    run("targets", *simulate_targets(600, types=["cassette"]).write(folder), "-o", folder / "targets")
