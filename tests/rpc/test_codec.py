"""Values survive the wire, in the form that the protos describe; what is malformed is refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from splicewire import InputError, Matrix
from splicewire.errors import LimitError
from splicewire.rpc.decode import Receiver
from splicewire.rpc.encode import encode
from splicewire.v1.glasso_pb2 import GraphicalLassoRequest
from splicewire.v1.glasso_pb2 import Study as Carrier

DEFAULT_LIMIT = 4 << 20  # of a gRPC client that has set nothing


def carried(
    psi: Matrix | None = None,
    expression: Matrix | None = None,
    regulators: tuple[str, ...] = (),
    samples: pl.DataFrame | None = None,
    events: pl.DataFrame | None = None,
    reads: Matrix | None = None,
    priors: pl.DataFrame | None = None,
):
    """The fields of a Study, without its checks."""


def received(*messages, limit=1e9):
    receiver = Receiver(Carrier.DESCRIPTOR, limit, strict=True)
    for message in messages:
        receiver.add(message if isinstance(message, bytes) else Carrier(**message).SerializeToString())
    return receiver.arguments(carried)


def crossed(**values):
    messages = list(encode(values, Carrier.DESCRIPTOR))
    assert max(map(len, messages)) < DEFAULT_LIMIT
    return received(*messages)


def named(values):
    height, width = values.shape
    return Matrix(values, tuple(f"é{row}" for row in range(height)), tuple(f"试{j}" for j in range(width)))


@pytest.mark.parametrize("kind", ["f8", "f4", "i8", "i4", "?", ">f8", "u2", "f2"])
@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (5, 4), (2, 140_000), (700, 700)])
def test_matrices_keep_their_cells(kind, shape):
    values = np.asfortranarray(np.random.default_rng(0).integers(0, 3, shape).astype(kind))
    if values.dtype.kind == "f":
        values[values == 2] = np.nan
    matrix = crossed(psi=named(values))["psi"]
    assert matrix == named(values)
    assert matrix.values.dtype == {">f8": "f8", "u2": "i8", "f2": "f8"}.get(kind, kind)


def test_a_stock_parser_reads_what_is_sent():
    values = np.random.default_rng(0).random((400, 900))
    merged = Carrier()
    for message in encode({"psi": named(values), "samples": {"a": [1, None]}}, Carrier.DESCRIPTOR):
        assert Carrier.FromString(message).SerializeToString() == message, "a field is written twice"
        merged.MergeFromString(message)
    assert b"".join(merged.psi.chunks) == values.astype("<f8").tobytes()
    assert (merged.psi.row_count, merged.psi.column_count, merged.psi.rows[1]) == (400, 900, "é1")
    assert (merged.samples.columns[0].integers, merged.samples.columns[0].missing) == ([1, 0], [1])


def test_arrays_stay_bare_and_frames_bring_their_names():
    frame = pd.DataFrame({"gene": ["G", None], "s1": [0.5, np.nan]}, index=["e1", "e2"])
    values = crossed(psi=frame, expression=[[1, 2]], regulators=["b", "a"])
    assert values["psi"] == Matrix(np.array([[0.5], [np.nan]]), ("e1", "e2"), ("s1",), ("G", ""))
    assert values["expression"].tolist() == [[1, 2]] and values["regulators"] == ("b", "a")


CELLS = {pl.String: st.text(), pl.Int64: st.integers(-(2**63), 2**63 - 1), pl.Float64: st.floats(),
         pl.Boolean: st.booleans()}  # fmt: skip


@given(st.lists(st.tuples(*(st.none() | cells for cells in CELLS.values())), max_size=8))
def test_tables_keep_types_nulls_and_nan(rows):
    table = pl.DataFrame(rows, schema=dict(zip(["", "β", "c", "d"], CELLS, strict=True)), orient="row")
    assert_frame_equal(crossed(samples=table)["samples"], table, check_exact=True)


def test_long_tables_and_lists_are_cut():
    number = pl.int_range(300_000, eager=True)
    table = pl.DataFrame(
        {"text": "名" * 10 + number.cast(pl.String), "number": number.set(number % 7 == 0, None)}
    )
    values = crossed(samples=table, regulators=tuple(table["text"]), events=pl.DataFrame())
    assert values["samples"].equals(table) and values["regulators"] == tuple(table["text"])
    assert values["events"].shape == (0, 0) and "priors" not in values


def test_one_long_text_repeated_is_cut_too():
    table = pl.select(text=pl.repeat("x" * 100_000, 100))
    assert crossed(samples=table)["samples"].equals(table)


def test_chunks_may_be_cut_at_any_byte():
    cells = np.array([1.5, -2.0], "<f8").tobytes()
    first = {"psi": {"row_count": 1, "column_count": 2, "chunks": [cells[:3], cells[3:9]]}}
    assert received(first, {"psi": {"chunks": [cells[9:]]}})["psi"].tolist() == [[1.5, -2.0]]


def test_a_chunk_with_more_after_it_is_not_taken_for_a_lone_one():
    first = {"psi": {"row_count": 1, "column_count": 2, "chunks": [bytes(8)]}}
    values = received(first, {"psi": {"chunks": [bytes(8)]}, "regulators": ["a"]})
    assert values["psi"].tolist() == [[0, 0]] and values["regulators"] == ("a",)


SQUARE = {"row_count": 2, "column_count": 2}


def table_of(*columns):
    return {"samples": {"columns": [{"name": "a", **column} for column in columns]}}


@pytest.mark.parametrize(
    ("messages", "complaint"),
    [
        ([b"\xff\xff"], "not a valid Study"),
        ([b"\xf8\x07\x01"], "no field 127"),
        ([{"psi": {**SQUARE, "chunks": [bytes(24)]}}], "4 cells, but 3 arrived"),
        ([{"psi": {**SQUARE, "chunks": [bytes(33)]}}], "more than the 32 bytes"),
        ([{"psi": {"chunks": [bytes(32)]}}], "no later than the first chunk"),
        ([{"psi": {**SQUARE, "chunks": [bytes(32)]}}, {"psi": {"row_count": 9}}], "18 cells, but 4"),
        ([{"psi": {**SQUARE, "values": [1, 2, 3]}}], "4 cells, but 3 arrived"),
        ([{"psi": {**SQUARE, "values": [1] * 4, "chunks": [bytes(32)]}}], "both chunks and values"),
        ([{"psi": {**SQUARE, "values": [1] * 4, "rows": ["a"]}}], "1 row names"),
        ([{"psi": {"values": [1, 2], "rows": ["a", "a"], "columns": ["s"]}}], "distinct names"),
        ([{"psi": {**SQUARE, "element_type": 77}}], "unknown element_type"),
        ([table_of({})], "fill one list"),
        ([table_of({"texts": ["x"], "flags": [True]})], "fill one list"),
        ([table_of({"texts": ["x"], "missing": [1]})], "cell 1 is marked missing"),
        ([table_of({"texts": ["x"]}, {"numbers": [1]})], "each of one type"),
        ([table_of({"texts": ["x"]}, {"name": "b", "numbers": [1, 2]})], "of one length"),
    ],
)
def test_malformed_requests_are_named(messages, complaint):
    with pytest.raises(InputError, match=complaint):
        received(*messages)


@pytest.mark.parametrize(
    "message",
    [
        {"psi": {"row_count": 2**32 - 1, "column_count": 2**32 - 1, "chunks": [b"x"]}},
        {"psi": {"row_count": 2**32 - 1, "column_count": 0}},
        {"regulators": [""] * 20_000},
        {"regulators": ["x" * 2_000_000]},
        table_of(*[{}] * 300),
        table_of({"integers": [0] * 100_000}),
    ],
)
def test_the_limit_is_on_memory_however_few_bytes_are_sent(message):
    with pytest.raises(LimitError, match="1 MB"):
        received(message, limit=1e6)


@given(st.binary(max_size=40), st.integers(0, 200))
def test_damaged_messages_raise_nothing_but_input_errors(noise, place):
    (sound,) = encode({"psi": named(np.eye(2)), "samples": {"a": ["x", None]}}, Carrier.DESCRIPTOR)
    try:
        assert isinstance(received(sound[:place] + noise + sound[place:]), dict)
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize("covariance", [[1, 2], [["a"]], [[1], [1, 2]], object()])
def test_what_is_no_matrix_is_not_sent(covariance):
    with pytest.raises(InputError):
        list(encode({"covariance": covariance}, GraphicalLassoRequest.DESCRIPTOR))
