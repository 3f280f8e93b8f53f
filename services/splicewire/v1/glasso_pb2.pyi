from splicewire.v1 import matrix_pb2 as _matrix_pb2
from splicewire.v1 import network_pb2 as _network_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FitNetworkRequest(_message.Message):
    __slots__ = ("study", "options")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    study: Study
    options: NetworkOptions
    def __init__(self, study: _Optional[_Union[Study, _Mapping]] = ..., options: _Optional[_Union[NetworkOptions, _Mapping]] = ...) -> None: ...

class FitNetworkResponse(_message.Message):
    __slots__ = ("progress", "network")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    progress: _matrix_pb2.Progress
    network: _network_pb2.Network
    def __init__(self, progress: _Optional[_Union[_matrix_pb2.Progress, _Mapping]] = ..., network: _Optional[_Union[_network_pb2.Network, _Mapping]] = ...) -> None: ...

class Study(_message.Message):
    __slots__ = ("psi", "expression", "regulators", "samples", "events", "reads", "priors")
    PSI_FIELD_NUMBER: _ClassVar[int]
    EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    REGULATORS_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    READS_FIELD_NUMBER: _ClassVar[int]
    PRIORS_FIELD_NUMBER: _ClassVar[int]
    psi: _matrix_pb2.Matrix
    expression: _matrix_pb2.Matrix
    regulators: _containers.RepeatedScalarFieldContainer[str]
    samples: _matrix_pb2.Table
    events: _matrix_pb2.Table
    reads: _matrix_pb2.Matrix
    priors: _matrix_pb2.Table
    def __init__(self, psi: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., expression: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., regulators: _Optional[_Iterable[str]] = ..., samples: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., events: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., reads: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., priors: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ...) -> None: ...

class NetworkOptions(_message.Message):
    __slots__ = ("seed", "threads", "preset", "regulator_penalty", "other_penalty", "chance_share", "edges_per_node", "adjust", "expression_scale", "max_missing", "min_spread", "min_expression_spread", "min_cv", "neighbours", "cluster_correlation", "permutations", "resamples")
    SEED_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    REGULATOR_PENALTY_FIELD_NUMBER: _ClassVar[int]
    OTHER_PENALTY_FIELD_NUMBER: _ClassVar[int]
    CHANCE_SHARE_FIELD_NUMBER: _ClassVar[int]
    EDGES_PER_NODE_FIELD_NUMBER: _ClassVar[int]
    ADJUST_FIELD_NUMBER: _ClassVar[int]
    EXPRESSION_SCALE_FIELD_NUMBER: _ClassVar[int]
    MAX_MISSING_FIELD_NUMBER: _ClassVar[int]
    MIN_SPREAD_FIELD_NUMBER: _ClassVar[int]
    MIN_EXPRESSION_SPREAD_FIELD_NUMBER: _ClassVar[int]
    MIN_CV_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOURS_FIELD_NUMBER: _ClassVar[int]
    CLUSTER_CORRELATION_FIELD_NUMBER: _ClassVar[int]
    PERMUTATIONS_FIELD_NUMBER: _ClassVar[int]
    RESAMPLES_FIELD_NUMBER: _ClassVar[int]
    seed: int
    threads: int
    preset: str
    regulator_penalty: float
    other_penalty: float
    chance_share: float
    edges_per_node: float
    adjust: _containers.RepeatedScalarFieldContainer[str]
    expression_scale: str
    max_missing: float
    min_spread: float
    min_expression_spread: float
    min_cv: float
    neighbours: int
    cluster_correlation: float
    permutations: int
    resamples: int
    def __init__(self, seed: _Optional[int] = ..., threads: _Optional[int] = ..., preset: _Optional[str] = ..., regulator_penalty: _Optional[float] = ..., other_penalty: _Optional[float] = ..., chance_share: _Optional[float] = ..., edges_per_node: _Optional[float] = ..., adjust: _Optional[_Iterable[str]] = ..., expression_scale: _Optional[str] = ..., max_missing: _Optional[float] = ..., min_spread: _Optional[float] = ..., min_expression_spread: _Optional[float] = ..., min_cv: _Optional[float] = ..., neighbours: _Optional[int] = ..., cluster_correlation: _Optional[float] = ..., permutations: _Optional[int] = ..., resamples: _Optional[int] = ...) -> None: ...

class GraphicalLassoRequest(_message.Message):
    __slots__ = ("covariance", "uniform_penalty", "pair_penalties", "tolerance", "start", "threads")
    COVARIANCE_FIELD_NUMBER: _ClassVar[int]
    UNIFORM_PENALTY_FIELD_NUMBER: _ClassVar[int]
    PAIR_PENALTIES_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    covariance: _matrix_pb2.Matrix
    uniform_penalty: float
    pair_penalties: _matrix_pb2.Matrix
    tolerance: float
    start: _matrix_pb2.SparseMatrix
    threads: int
    def __init__(self, covariance: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., uniform_penalty: _Optional[float] = ..., pair_penalties: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., tolerance: _Optional[float] = ..., start: _Optional[_Union[_matrix_pb2.SparseMatrix, _Mapping]] = ..., threads: _Optional[int] = ...) -> None: ...

class GraphicalLassoResponse(_message.Message):
    __slots__ = ("progress", "fit")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    progress: _matrix_pb2.Progress
    fit: GlassoFit
    def __init__(self, progress: _Optional[_Union[_matrix_pb2.Progress, _Mapping]] = ..., fit: _Optional[_Union[GlassoFit, _Mapping]] = ...) -> None: ...

class GlassoFit(_message.Message):
    __slots__ = ("precision", "error", "sweeps", "largest_block")
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    SWEEPS_FIELD_NUMBER: _ClassVar[int]
    LARGEST_BLOCK_FIELD_NUMBER: _ClassVar[int]
    precision: _matrix_pb2.SparseMatrix
    error: float
    sweeps: int
    largest_block: int
    def __init__(self, precision: _Optional[_Union[_matrix_pb2.SparseMatrix, _Mapping]] = ..., error: _Optional[float] = ..., sweeps: _Optional[int] = ..., largest_block: _Optional[int] = ...) -> None: ...
