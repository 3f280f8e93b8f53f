"""`splicewire simulate`: write a study with planted truth."""

import argparse
from pathlib import Path

from splicewire.cli.arguments import add_options, add_output, options_from
from splicewire.cli.job import Job, start
from splicewire.options.simulate import SimulateOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output(parser, "study")
    add_options(parser, SimulateOptions)


def run(arguments: argparse.Namespace) -> None:
    with start(arguments) as job:
        step(job, options_from(arguments, SimulateOptions))


def step(job: Job, options: SimulateOptions, folder: str = "") -> None:
    """Write the study's files, with `folder` before their names."""
    job.progress("Simulating", 0)
    from splicewire.formats.tsv import write_matrix, write_table
    from splicewire.model.result import Result
    from splicewire.simulate.study import planted_gene_sets, simulate_study

    study = simulate_study(options)
    job.save(
        "simulate",
        Result(summary={"planted_pairs": study.truth.height}),
        options,
        {},
        f"Simulated {options.events:,} events and {options.regulators:,} regulators in {study.samples.height:,} "
        f"samples. The {study.truth.height:,} planted pairs are in {folder}truth.tsv.",
    )

    def new_file(name: str) -> Path:
        return job.output.new_file("simulate", folder + name)

    if options.kind == "tables":
        write_matrix(study.psi, "event", new_file("psi.tsv"))
        write_matrix(study.expression, "gene", new_file("expression.tsv"))
        write_table(study.samples, new_file("samples.tsv"))
    else:
        from splicewire.simulate.files import write_raw

        study = write_raw(study, options.kind, new_file, options.seed, job.progress)
    write_matrix(study.true_psi, "event", new_file("true_psi.tsv"))
    write_table(study.truth, new_file("truth.tsv"))
    write_table(study.knockdowns, new_file("knockdowns.tsv"))
    new_file("regulators.txt").write_text("".join(f"{name}\n" for name in study.regulators))
    sets = planted_gene_sets(study).items()
    new_file("gene_sets.gmt").write_text(
        "".join("\t".join([name, "", *genes]) + "\n" for name, genes in sets)
    )
