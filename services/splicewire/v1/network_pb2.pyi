from splicewire.v1 import matrix_pb2 as _matrix_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Network(_message.Message):
    __slots__ = ("summary", "nodes", "edges", "regulation", "resampled_edges", "null", "profiles", "imputed", "host_expression", "events", "samples", "held_out_psi", "held_out_expression")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    REGULATION_FIELD_NUMBER: _ClassVar[int]
    RESAMPLED_EDGES_FIELD_NUMBER: _ClassVar[int]
    NULL_FIELD_NUMBER: _ClassVar[int]
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    IMPUTED_FIELD_NUMBER: _ClassVar[int]
    HOST_EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_PSI_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    summary: str
    nodes: _matrix_pb2.Table
    edges: _matrix_pb2.Table
    regulation: _matrix_pb2.Table
    resampled_edges: _matrix_pb2.Table
    null: _matrix_pb2.Table
    profiles: _matrix_pb2.Matrix
    imputed: _matrix_pb2.Matrix
    host_expression: _matrix_pb2.Matrix
    events: _matrix_pb2.Table
    samples: _matrix_pb2.Table
    held_out_psi: _matrix_pb2.Matrix
    held_out_expression: _matrix_pb2.Matrix
    def __init__(self, summary: _Optional[str] = ..., nodes: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., edges: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., regulation: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., resampled_edges: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., null: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., profiles: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., imputed: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., host_expression: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., events: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., samples: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., held_out_psi: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., held_out_expression: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ...) -> None: ...
