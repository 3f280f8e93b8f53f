from splicewire.v1 import matrix_pb2 as _matrix_pb2
from splicewire.v1 import network_pb2 as _network_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AnalyseGraphRequest(_message.Message):
    __slots__ = ("network", "gene_sets", "interactions", "options")
    NETWORK_FIELD_NUMBER: _ClassVar[int]
    GENE_SETS_FIELD_NUMBER: _ClassVar[int]
    INTERACTIONS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    network: _network_pb2.Network
    gene_sets: _matrix_pb2.Table
    interactions: _matrix_pb2.Table
    options: GraphOptions
    def __init__(self, network: _Optional[_Union[_network_pb2.Network, _Mapping]] = ..., gene_sets: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., interactions: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., options: _Optional[_Union[GraphOptions, _Mapping]] = ...) -> None: ...

class AnalyseGraphResponse(_message.Message):
    __slots__ = ("progress", "analysis")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    ANALYSIS_FIELD_NUMBER: _ClassVar[int]
    progress: _matrix_pb2.Progress
    analysis: GraphAnalysis
    def __init__(self, progress: _Optional[_Union[_matrix_pb2.Progress, _Mapping]] = ..., analysis: _Optional[_Union[GraphAnalysis, _Mapping]] = ...) -> None: ...

class GraphOptions(_message.Message):
    __slots__ = ("seed", "threads", "preset", "modules", "core_size", "min_module_size", "min_term_size", "max_term_size")
    SEED_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    MODULES_FIELD_NUMBER: _ClassVar[int]
    CORE_SIZE_FIELD_NUMBER: _ClassVar[int]
    MIN_MODULE_SIZE_FIELD_NUMBER: _ClassVar[int]
    MIN_TERM_SIZE_FIELD_NUMBER: _ClassVar[int]
    MAX_TERM_SIZE_FIELD_NUMBER: _ClassVar[int]
    seed: int
    threads: int
    preset: str
    modules: str
    core_size: int
    min_module_size: int
    min_term_size: int
    max_term_size: int
    def __init__(self, seed: _Optional[int] = ..., threads: _Optional[int] = ..., preset: _Optional[str] = ..., modules: _Optional[str] = ..., core_size: _Optional[int] = ..., min_module_size: _Optional[int] = ..., min_term_size: _Optional[int] = ..., max_term_size: _Optional[int] = ...) -> None: ...

class GraphAnalysis(_message.Message):
    __slots__ = ("summary", "nodes", "modules", "module_profiles", "module_links", "key_regulators", "enrichment")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    MODULES_FIELD_NUMBER: _ClassVar[int]
    MODULE_PROFILES_FIELD_NUMBER: _ClassVar[int]
    MODULE_LINKS_FIELD_NUMBER: _ClassVar[int]
    KEY_REGULATORS_FIELD_NUMBER: _ClassVar[int]
    ENRICHMENT_FIELD_NUMBER: _ClassVar[int]
    summary: str
    nodes: _matrix_pb2.Table
    modules: _matrix_pb2.Table
    module_profiles: _matrix_pb2.Table
    module_links: _matrix_pb2.Table
    key_regulators: _matrix_pb2.Table
    enrichment: _matrix_pb2.Table
    def __init__(self, summary: _Optional[str] = ..., nodes: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., modules: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., module_profiles: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., module_links: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., key_regulators: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., enrichment: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ...) -> None: ...
