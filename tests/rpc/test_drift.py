"""The protos say the same as the operations, the commands and the committed stubs."""

import subprocess
import sys
import typing
from dataclasses import fields, is_dataclass
from inspect import signature
from pathlib import Path

import polars as pl
import pytest

from splicewire.cli.main import build_parser
from splicewire.options.base import Options, flag, unwrap
from splicewire.rpc.decode import type_hints
from splicewire.rpc.services import METHODS

ROOT = Path(__file__).parents[2]
COMMANDS = {
    "quantify": "quantify",
    "fit_network": "network",
    "analyse_graph": "graph",
    "validate": "validate",
    "find_targets": "targets",
    "infer_influence": "influence",
}


def assert_same_type(field, hint):
    kind, optional, repeated = unwrap(hint)
    assert field.is_repeated == repeated, field.full_name
    assert field.has_presence or repeated or not optional, f"{field.full_name} must be optional"
    if kind is typing.Any:
        assert field.message_type, field.full_name
    elif kind is pl.DataFrame:
        assert field.message_type.name == "Table", field.full_name
    elif is_dataclass(kind):
        assert field.message_type.name == kind.__name__, field.full_name
        if kind.__name__ != "Matrix":
            assert_same_fields(field.message_type, kind)
    else:
        scalars = {
            bool: [field.TYPE_BOOL],
            int: [field.TYPE_INT32, field.TYPE_INT64],
            float: [field.TYPE_DOUBLE],
        }
        assert field.type in scalars.get(kind, [field.TYPE_STRING]), field.full_name


def assert_same_fields(message, target):
    parameters = {name: one for name, one in signature(target).parameters.items() if name != "progress"}
    names = {name if name in parameters or not field.containing_oneof else field.containing_oneof.name
             for name, field in message.fields_by_name.items()}  # fmt: skip
    assert names == set(parameters), f"Mend {message.name} in {message.file.name}; run protos/generate.py."
    for name in names & set(message.fields_by_name):
        field, default = message.fields_by_name[name], parameters[name].default
        assert_same_type(field, type_hints(target)[name])
        # What is left out of a message takes the default, so None and () can be sent only if they are that.
        if default is not parameters[name].empty:
            assert default == () if field.is_repeated else field.has_presence, field.full_name
            assert default is None or not unwrap(type_hints(target)[name])[1], field.full_name


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.operation)
def test_messages_match_the_operation(method):
    assert method.descriptor.client_streaming and method.descriptor.server_streaming
    assert_same_fields(method.descriptor.input_type, method.function)
    assert_same_type(method.result_field, type_hints(method.function)["return"])


@pytest.mark.parametrize("method", [m for m in METHODS if m.operation in COMMANDS], ids=lambda m: m.operation)
def test_commands_have_a_flag_for_each_option(method, capsys):
    command = COMMANDS[method.operation]
    with pytest.raises(SystemExit):
        build_parser(command).parse_args([command, "--help"])
    words = {word.strip("[],") for word in capsys.readouterr().out.split()}
    assert issubclass(method.options, Options)
    assert {"--server", *(flag(item.name) for item in fields(method.options))} <= words


def test_every_method_of_the_protos_is_served():
    declared = sum(path.read_text().count("  rpc ") for path in ROOT.glob("protos/**/*.proto"))
    assert declared == len({method.path for method in METHODS})


def test_stubs_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "protos/generate.py", tmp_path], check=True)
    fresh, committed = (
        {path.name: path.read_text() for path in root.glob("splicewire/v1/*_pb2.py*")}
        for root in (tmp_path, ROOT / "services")
    )
    assert fresh and fresh == committed, "Run `python protos/generate.py`."


@pytest.mark.parametrize("words", [["lint"], ["format", "--diff", "--exit-code"]], ids=["lint", "format"])
def test_buf_finds_nothing(program, words):
    done = subprocess.run([program("buf"), *words], cwd=ROOT / "protos", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
