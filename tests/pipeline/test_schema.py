"""The pipeline's params against the commands' own."""

import json
import re
import runpy
from dataclasses import fields
from pathlib import Path

import pytest

from splicewire import __version__
from splicewire.cli.prepare import OPTIONS
from splicewire.options.base import flag

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "nextflow_schema.json").read_text())
PARAMS = {name: param for group in SCHEMA["$defs"].values() for name, param in group["properties"].items()}


def test_the_schema_is_current():
    current = runpy.run_path(str(ROOT / "modules" / "schema.py"))["schema"]()
    assert current == SCHEMA, "Run `python modules/schema.py`."


@pytest.mark.parametrize("command", OPTIONS)
def test_every_option_has_one_param(command):
    flags = [param["flag"] for param in PARAMS.values() if command in param.get("commands", ())]
    unused = {"threads", "seed"} if command == "count" else {"threads"}
    assert len(flags) == len(set(flags))
    assert {flag(item.name) for item in fields(OPTIONS[command]) if item.name not in unused} <= set(flags)


def test_the_config_sets_no_option_of_an_analysis():
    blocks = re.findall(r"params \{(.*?)\}", (ROOT / "nextflow.config").read_text(), re.DOTALL)
    names = re.findall(r"(\w+) =", "".join(blocks))
    assert "outdir" in names
    assert all(PARAMS[name].get("commands", ["simulate"]) == ["simulate"] for name in names)


@pytest.mark.parametrize("name", ["nextflow.config", "containers/compose.yaml", "docs/pipeline.md"])
def test_images_and_manifest_have_the_packages_version(name):
    versions = re.findall(r"(?:splicewire(?:-star)?:|version = ')([\d.]+)", (ROOT / name).read_text())
    assert set(versions) == {__version__}


def test_the_manual_names_only_params_that_exist():
    text = (ROOT / "docs" / "pipeline.md").read_text().replace("\\\n", "")
    commands = " ".join(re.findall(r"nextflow run .*", text))
    named = {*re.findall(r" --(\w+)", commands), *re.findall(r"`--([a-z]+_\w*[a-z])\b", text)}
    assert len(named) > 15
    assert named <= set(PARAMS)
