"""Write nextflow_schema.json from the commands' own arguments. Run it after changing any of them.

The pipeline reads that file for its help, to refuse unknown params, and to build each command line: `commands`
and `flag` say where a param goes.
"""

import argparse
import json
from importlib import import_module
from pathlib import Path
from typing import Any

SCHEMA = Path(__file__).parents[1] / "nextflow_schema.json"

# Each command's prefix. Those that `splicewire run` chains have none, so their params are named as its flags.
PREFIXES = {
    **dict.fromkeys(("quantify", "network", "graph", "validate"), ""),
    **{command: f"{command}_" for command in ("count", "targets", "influence", "simulate")},
}
# Arguments that the pipeline fills in, or that would change nothing in it.
WIRED = {"help", "output", "threads", "network", "alignments", "count_reference", "count_seed"}
# Arguments of prefixed commands that take the common param.
COMMON = {
    *("server", "token_file", "ca_file", "deadline", "gene_sets", "ontology", "count_gtf"),
    *("targets_seed", "targets_samples", "influence_seed", "influence_samples"),
    *("influence_preset", "influence_expression"),
}


def _param(kind: str, description: str, **more: Any) -> dict[str, Any]:
    return {"type": kind, "description": description, **more}


# The first groups of the help. None marks an argument of the commands that is listed here.
GROUPS: dict[str, dict[str, Any]] = {
    "inputs": {
        "samples": _param("string", "sample sheet, with FASTQ, BAM, junction or probe files (or --input)"),
        "gtf": None,
        "fasta": _param("string", "the genome, for aligning FASTQ and for --targets_motif", format="path"),
        "star_index": _param("string", "STAR's index of the genome, in place of making one", format="path"),
        **dict.fromkeys(("psi", "expression", "regulators", "gene_sets", "ontology")),
    },
    "pipeline": {
        "outdir": _param("string", "folder for the results (default: results)"),
        "save_bam": _param("boolean", "publish the alignments too"),
        "save_index": _param("boolean", "publish STAR's index, for --star_index"),
        "targets": _param("boolean", "find one protein's direct targets; any --targets_ param implies it"),
        "influence": _param(
            "string", "infer influences among genes or the network's modules", enum=["genes", "modules"]
        ),
        "simulate": _param("boolean", "simulate the inputs, as the test profile does"),
        "seed": None,
        "preset": _param("string", "the calibrated methods, or the published ones (default: default)"),
        "help": _param("boolean", "show this help"),
    },
    "services": {
        "server": _param("string", "[SERVICE=]ADDRESS of running servers (default: each task hosts its own)"),
        "token_file": _param("string", "with --server: holds its token"),
        "ca_file": _param("string", "with --server: the authority of its certificate"),
        "deadline": _param("integer", "with --server: the seconds that each call may take"),
    },
    "platform": {
        "max_cpus": _param("integer", "most processors for one task (default: the machine's, if local)"),
        "max_memory": _param("string", "most memory for one task, such as 60.GB (likewise)"),
        "max_time": _param("string", "most time for one task, such as 12.h"),
        "services_image": _param("string", "image with the splicewire command"),
        "star_image": _param("string", "image with STAR"),
        "queue": _param("string", "Slurm partition, or AWS Batch job queue"),
        "region": _param("string", "AWS region, or Google Cloud location"),
        "project": _param("string", "Google Cloud project"),
        "aws_cli": _param("string", "path of the aws command on AWS Batch's machines"),
    },
}


def _described(action: argparse.Action) -> dict[str, Any]:
    param = _param(
        {int: "integer", float: "number"}.get(action.type, "string"), action.help.replace("%%", "%")
    )
    if action.nargs == 0:
        param["type"] = "boolean"
    if isinstance(action, argparse.BooleanOptionalAction):
        param["negation"] = action.option_strings[1]
    if action.nargs == "+" or action.dest == "server":
        param |= {"type": "string", "several": True}
    elif action.choices:
        param["enum"] = list(action.choices)
    if action.type is Path or "PATH" in (action.metavar or ""):
        param["format"] = "path"
    return param | {"flag": action.option_strings[0], "commands": []}


def schema() -> dict[str, Any]:
    groups = {title: dict(params) for title, params in GROUPS.items()}
    for command, prefix in PREFIXES.items():
        parser = argparse.ArgumentParser()
        import_module(f"splicewire.cli.{command}").add_arguments(parser)
        groups[command] = {}
        for action in parser._actions:
            names = {action.dest, prefix + action.dest}
            if names & WIRED:
                continue
            name = action.dest if names & COMMON else prefix + action.dest
            group = next((group for group in groups.values() if name in group), groups[command])
            param = _described(action) | (group.get(name) or {})
            group[name] = param | {"commands": [*param["commands"], command]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "splicewire pipeline parameters",
        "description": "Written by modules/schema.py.",
        "type": "object",
        "$defs": {
            title: {"title": title.capitalize(), "type": "object", "properties": params}
            for title, params in groups.items()
        },
        "allOf": [{"$ref": f"#/$defs/{title}"} for title in groups],
    }


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(schema(), indent=2) + "\n")
