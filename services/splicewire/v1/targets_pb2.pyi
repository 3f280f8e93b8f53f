from splicewire.v1 import matrix_pb2 as _matrix_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FindTargetsRequest(_message.Message):
    __slots__ = ("evidence", "options")
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    evidence: TargetEvidence
    options: TargetsOptions
    def __init__(self, evidence: _Optional[_Union[TargetEvidence, _Mapping]] = ..., options: _Optional[_Union[TargetsOptions, _Mapping]] = ...) -> None: ...

class FindTargetsResponse(_message.Message):
    __slots__ = ("progress", "targets")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    progress: _matrix_pb2.Progress
    targets: Targets
    def __init__(self, progress: _Optional[_Union[_matrix_pb2.Progress, _Mapping]] = ..., targets: _Optional[_Union[Targets, _Mapping]] = ...) -> None: ...

class TargetEvidence(_message.Message):
    __slots__ = ("events", "splicing", "clip", "sites", "scores", "signatures", "known", "model", "partner_sites", "partner", "gene_sets", "intervals", "conservation", "canonical_share")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SPLICING_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    SITES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    SIGNATURES_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PARTNER_SITES_FIELD_NUMBER: _ClassVar[int]
    PARTNER_FIELD_NUMBER: _ClassVar[int]
    GENE_SETS_FIELD_NUMBER: _ClassVar[int]
    INTERVALS_FIELD_NUMBER: _ClassVar[int]
    CONSERVATION_FIELD_NUMBER: _ClassVar[int]
    CANONICAL_SHARE_FIELD_NUMBER: _ClassVar[int]
    events: _matrix_pb2.Table
    splicing: _matrix_pb2.Table
    clip: _matrix_pb2.Table
    sites: _matrix_pb2.Table
    scores: _matrix_pb2.Table
    signatures: _matrix_pb2.Table
    known: _matrix_pb2.Table
    model: _matrix_pb2.Table
    partner_sites: _matrix_pb2.Table
    partner: _matrix_pb2.Table
    gene_sets: _matrix_pb2.Table
    intervals: _matrix_pb2.Table
    conservation: _matrix_pb2.Matrix
    canonical_share: float
    def __init__(self, events: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., splicing: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., clip: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., sites: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., scores: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., signatures: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., known: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., model: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., partner_sites: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., partner: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., gene_sets: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., intervals: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., conservation: _Optional[_Union[_matrix_pb2.Matrix, _Mapping]] = ..., canonical_share: _Optional[float] = ...) -> None: ...

class TargetsOptions(_message.Message):
    __slots__ = ("seed", "threads", "regulator", "motif", "partner_motif", "fdr", "reach", "far_reach", "folds", "patterns", "checks")
    SEED_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    REGULATOR_FIELD_NUMBER: _ClassVar[int]
    MOTIF_FIELD_NUMBER: _ClassVar[int]
    PARTNER_MOTIF_FIELD_NUMBER: _ClassVar[int]
    FDR_FIELD_NUMBER: _ClassVar[int]
    REACH_FIELD_NUMBER: _ClassVar[int]
    FAR_REACH_FIELD_NUMBER: _ClassVar[int]
    FOLDS_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    seed: int
    threads: int
    regulator: str
    motif: str
    partner_motif: str
    fdr: float
    reach: int
    far_reach: int
    folds: int
    patterns: int
    checks: bool
    def __init__(self, seed: _Optional[int] = ..., threads: _Optional[int] = ..., regulator: _Optional[str] = ..., motif: _Optional[str] = ..., partner_motif: _Optional[str] = ..., fdr: _Optional[float] = ..., reach: _Optional[int] = ..., far_reach: _Optional[int] = ..., folds: _Optional[int] = ..., patterns: _Optional[int] = ..., checks: _Optional[bool] = ...) -> None: ...

class Targets(_message.Message):
    __slots__ = ("summary", "targets", "regions", "rna_map", "distributions", "model", "rankings", "comparison", "priors", "patterns", "conservation", "partner_motif", "partner_map", "enrichment", "intervals")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    RNA_MAP_FIELD_NUMBER: _ClassVar[int]
    DISTRIBUTIONS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    RANKINGS_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    PRIORS_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    CONSERVATION_FIELD_NUMBER: _ClassVar[int]
    PARTNER_MOTIF_FIELD_NUMBER: _ClassVar[int]
    PARTNER_MAP_FIELD_NUMBER: _ClassVar[int]
    ENRICHMENT_FIELD_NUMBER: _ClassVar[int]
    INTERVALS_FIELD_NUMBER: _ClassVar[int]
    summary: str
    targets: _matrix_pb2.Table
    regions: _matrix_pb2.Table
    rna_map: _matrix_pb2.Table
    distributions: _matrix_pb2.Table
    model: _matrix_pb2.Table
    rankings: _matrix_pb2.Table
    comparison: _matrix_pb2.Table
    priors: _matrix_pb2.Table
    patterns: _matrix_pb2.Table
    conservation: _matrix_pb2.Table
    partner_motif: _matrix_pb2.Table
    partner_map: _matrix_pb2.Table
    enrichment: _matrix_pb2.Table
    intervals: _matrix_pb2.Table
    def __init__(self, summary: _Optional[str] = ..., targets: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., regions: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., rna_map: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., distributions: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., model: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., rankings: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., comparison: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., priors: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., patterns: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., conservation: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., partner_motif: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., partner_map: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., enrichment: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ..., intervals: _Optional[_Union[_matrix_pb2.Table, _Mapping]] = ...) -> None: ...
