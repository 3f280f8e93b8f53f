from splicewire.v1 import matrix_pb2 as _matrix_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class QuantifyRequest(_message.Message):
    __slots__ = ("measurements", "options")
    MEASUREMENTS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    measurements: Measurements
    options: QuantifyOptions
    def __init__(self, measurements: _Optional[_Union[Measurements, _Mapping]] = ..., options: _Optional[_Union[QuantifyOptions, _Mapping]] = ...) -> None: ...

class QuantifyResponse(_message.Message):
    __slots__ = ("progress", "quantification")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    QUANTIFICATION_FIELD_NUMBER: _ClassVar[int]
    progress: _matrix_pb2.Progress
    quantification: Quantification
    def __init__(self, progress: _Optional[_Union[_matrix_pb2.Progress, _Mapping]] = ..., quantification: _Optional[_Union[Quantification, _Mapping]] = ...) -> None: ...

class Measurements(_message.Message):
    __slots__ = ("exons", "junctions", "boundaries", "genes", "libraries", "probes", "array_samples", "other_psi", "other_events", "notes")
    EXONS_FIELD_NUMBER: _ClassVar[int]
    JUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    BOUNDARIES_FIELD_NUMBER: _ClassVar[int]
    GENES_FIELD_NUMBER: _ClassVar[int]
    LIBRARIES_FIELD_NUMBER: _ClassVar[int]
    PROBES_FIELD_NUMBER: _ClassVar[int]
    ARRAY_SAMPLES_FIELD_NUMBER: _ClassVar[int]
    OTHER_PSI_FIELD_NUMBER: _ClassVar[int]
    OTHER_EVENTS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    exons: _matrix_pb2.Table
    junctions: _matrix_pb2.Matrix
    boundaries: _matrix_pb2.Matrix
    genes: _matrix_pb2.Matrix
    libraries: _matrix_pb2.Table
    probes: _matrix_pb2.Matrix
    array_samples: _containers.RepeatedScalarFieldContainer[str]
    other_psi: _matrix_pb2.Matrix
    other_events: _matrix_pb2.Table
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, exons: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., junctions: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., boundaries: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., genes: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., libraries: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., probes: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., array_samples: _Optional[_Iterable[str]] = ..., other_psi: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., other_events: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., notes: _Optional[_Iterable[str]] = ...) -> None: ...

class QuantifyOptions(_message.Message):
    __slots__ = ("seed", "threads", "preset", "min_reads", "junction_reads", "novel", "retained_introns", "min_probes")
    SEED_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    MIN_READS_FIELD_NUMBER: _ClassVar[int]
    JUNCTION_READS_FIELD_NUMBER: _ClassVar[int]
    NOVEL_FIELD_NUMBER: _ClassVar[int]
    RETAINED_INTRONS_FIELD_NUMBER: _ClassVar[int]
    MIN_PROBES_FIELD_NUMBER: _ClassVar[int]
    seed: int
    threads: int
    preset: str
    min_reads: int
    junction_reads: str
    novel: bool
    retained_introns: str
    min_probes: int
    def __init__(self, seed: _Optional[int] = ..., threads: _Optional[int] = ..., preset: _Optional[str] = ..., min_reads: _Optional[int] = ..., junction_reads: _Optional[str] = ..., novel: _Optional[bool] = ..., retained_introns: _Optional[str] = ..., min_probes: _Optional[int] = ...) -> None: ...

class Quantification(_message.Message):
    __slots__ = ("summary", "psi", "expression", "events", "inclusion", "skipping", "reads", "quality", "agreement")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PSI_FIELD_NUMBER: _ClassVar[int]
    EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    INCLUSION_FIELD_NUMBER: _ClassVar[int]
    SKIPPING_FIELD_NUMBER: _ClassVar[int]
    READS_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    AGREEMENT_FIELD_NUMBER: _ClassVar[int]
    summary: str
    psi: _matrix_pb2.Matrix
    expression: _matrix_pb2.Matrix
    events: _matrix_pb2.Table
    inclusion: _matrix_pb2.Matrix
    skipping: _matrix_pb2.Matrix
    reads: _matrix_pb2.Matrix
    quality: _matrix_pb2.Table
    agreement: _matrix_pb2.Table
    def __init__(self, summary: _Optional[str] = ..., psi: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., expression: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., events: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., inclusion: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., skipping: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., reads: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., quality: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., agreement: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ...) -> None: ...
