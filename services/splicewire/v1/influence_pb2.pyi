from splicewire.v1 import matrix_pb2 as _matrix_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class InferInfluenceRequest(_message.Message):
    __slots__ = ("courses", "options")
    COURSES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    courses: TimeCourses
    options: InfluenceOptions
    def __init__(self, courses: _Optional[_Union[TimeCourses, _Mapping]] = ..., options: _Optional[_Union[InfluenceOptions, _Mapping]] = ...) -> None: ...

class InferInfluenceResponse(_message.Message):
    __slots__ = ("progress", "influences")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    INFLUENCES_FIELD_NUMBER: _ClassVar[int]
    progress: _matrix_pb2.Progress
    influences: Influences
    def __init__(self, progress: _Optional[_Union[_matrix_pb2.Progress, _Mapping]] = ..., influences: _Optional[_Union[Influences, _Mapping]] = ...) -> None: ...

class TimeCourses(_message.Message):
    __slots__ = ("expression", "samples", "membership", "gene_sets")
    EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    MEMBERSHIP_FIELD_NUMBER: _ClassVar[int]
    GENE_SETS_FIELD_NUMBER: _ClassVar[int]
    expression: _matrix_pb2.Matrix
    samples: _matrix_pb2.Table
    membership: _matrix_pb2.Table
    gene_sets: _matrix_pb2.Table
    def __init__(self, expression: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., samples: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., membership: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., gene_sets: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ...) -> None: ...

class InfluenceOptions(_message.Message):
    __slots__ = ("seed", "threads", "preset", "groups", "lags", "expression_scale", "fdr", "permutations", "subnetwork", "draws", "threshold")
    SEED_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    LAGS_FIELD_NUMBER: _ClassVar[int]
    EXPRESSION_SCALE_FIELD_NUMBER: _ClassVar[int]
    FDR_FIELD_NUMBER: _ClassVar[int]
    PERMUTATIONS_FIELD_NUMBER: _ClassVar[int]
    SUBNETWORK_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    seed: int
    threads: int
    preset: str
    groups: _containers.RepeatedScalarFieldContainer[str]
    lags: _containers.RepeatedScalarFieldContainer[float]
    expression_scale: str
    fdr: float
    permutations: int
    subnetwork: int
    draws: int
    threshold: float
    def __init__(self, seed: _Optional[int] = ..., threads: _Optional[int] = ..., preset: _Optional[str] = ..., groups: _Optional[_Iterable[str]] = ..., lags: _Optional[_Iterable[float]] = ..., expression_scale: _Optional[str] = ..., fdr: _Optional[float] = ..., permutations: _Optional[int] = ..., subnetwork: _Optional[int] = ..., draws: _Optional[int] = ..., threshold: _Optional[float] = ...) -> None: ...

class Influences(_message.Message):
    __slots__ = ("summary", "influences", "groups", "members", "profiles", "samples", "convergence", "sparseness", "enrichment")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    INFLUENCES_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    CONVERGENCE_FIELD_NUMBER: _ClassVar[int]
    SPARSENESS_FIELD_NUMBER: _ClassVar[int]
    ENRICHMENT_FIELD_NUMBER: _ClassVar[int]
    summary: str
    influences: _matrix_pb2.Table
    groups: _matrix_pb2.Table
    members: _matrix_pb2.Table
    profiles: _matrix_pb2.Matrix
    samples: _matrix_pb2.Table
    convergence: _matrix_pb2.Table
    sparseness: _matrix_pb2.Table
    enrichment: _matrix_pb2.Table
    def __init__(self, summary: _Optional[str] = ..., influences: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., groups: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., members: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., profiles: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., samples: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., convergence: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., sparseness: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., enrichment: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ...) -> None: ...
