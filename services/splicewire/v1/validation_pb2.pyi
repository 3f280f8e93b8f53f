from splicewire.v1 import matrix_pb2 as _matrix_pb2
from splicewire.v1 import network_pb2 as _network_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ValidateRequest(_message.Message):
    __slots__ = ("network", "knockdowns", "options")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    KNOCKDOWNS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    network: _network_pb2.Network
    knockdowns: _matrix_pb2.Table
    options: ValidateOptions
    def __init__(self, network: _Optional[_Union[_network_pb2.Network, _Mapping]] = ..., knockdowns: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., options: _Optional[_Union[ValidateOptions, _Mapping]] = ...) -> None: ...

class ValidateResponse(_message.Message):
    __slots__ = ("progress", "validation")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_FIELD_NUMBER: _ClassVar[int]
    progress: _matrix_pb2.Progress
    validation: Validation
    def __init__(self, progress: _Optional[_Union[_matrix_pb2.Progress, _Mapping]] = ..., validation: _Optional[_Union[Validation, _Mapping]] = ...) -> None: ...

class ValidateOptions(_message.Message):
    __slots__ = ("seed", "threads", "preset", "target_probability", "min_targets", "min_change")
    SEED_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    TARGET_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    MIN_TARGETS_FIELD_NUMBER: _ClassVar[int]
    MIN_CHANGE_FIELD_NUMBER: _ClassVar[int]
    seed: int
    threads: int
    preset: str
    target_probability: float
    min_targets: int
    min_change: float
    def __init__(self, seed: _Optional[int] = ..., threads: _Optional[int] = ..., preset: _Optional[str] = ..., target_probability: _Optional[float] = ..., min_targets: _Optional[int] = ..., min_change: _Optional[float] = ...) -> None: ...

class Validation(_message.Message):
    __slots__ = ("summary", "tests", "checks", "targets", "changes", "effects")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    TESTS_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    EFFECTS_FIELD_NUMBER: _ClassVar[int]
    summary: str
    tests: _matrix_pb2.Table
    checks: _matrix_pb2.Table
    targets: _matrix_pb2.Table
    changes: _matrix_pb2.Matrix
    effects: _matrix_pb2.Matrix
    def __init__(self, summary: _Optional[str] = ..., tests: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., checks: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., targets: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., changes: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., effects: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ...) -> None: ...
