"""Options of the search for one protein's direct targets."""

from dataclasses import dataclass

from splicewire.errors import OptionError
from splicewire.options.base import Options, flag, option

IUPAC = {
    "A": "A", "C": "C", "G": "G", "T": "T", "U": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT",
    "K": "GT", "M": "AC", "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT",
}  # fmt: skip
LONGEST_MOTIF = 20
LONGEST_REACH = 1000


@dataclass(frozen=True, kw_only=True)
class TargetsOptions(Options):
    regulator: str | None = option(None, "the protein's gene name; with it, priors.tsv is written")
    motif: str | None = option(None, "the protein's motif in IUPAC letters, such as YCAY or UGCAUG")
    partner_motif: str | None = option(None, "a second factor's motif, to look for around the targets")
    fdr: float = option(0.05, "false discovery rate at which targets are called", low=0, high=1)
    reach: int | None = option(
        None,
        "nucleotides of intron next to the event that count; chosen from the data if unset",
        low=20,
        high=LONGEST_REACH,
    )
    far_reach: int = option(
        0, "with --reach, nucleotides that count at each intron's other end", low=0, high=LONGEST_REACH
    )
    folds: int = option(10, "folds of the cross-validation by gene; 0 for none", low=0, high=100)
    patterns: int = option(7, "clusters into which the targets' binding patterns are cut", low=1, high=50)
    checks: bool = option(True, "stop where the data point to another assembly or a swapped control")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("motif", "partner_motif"):
            if (motif := getattr(self, name)) is None:
                continue
            letters = motif.strip().upper()
            if not (2 <= len(letters) <= LONGEST_MOTIF and set(letters) <= set(IUPAC) and letters.strip("N")):
                raise OptionError(
                    f"{flag(name)} is {motif[:40]!r}, but must be 2 to {LONGEST_MOTIF} IUPAC letters, such as YCAY."
                )
            object.__setattr__(self, name, letters.replace("T", "U"))
        if self.folds == 1:
            raise OptionError("--folds is 1, but must be at least 2, or 0 for no cross-validation.")
        if self.far_reach and self.reach is None:
            raise OptionError("--far-reach needs --reach.")
        if self.regulator is not None and not self.regulator.strip():
            raise OptionError("--regulator is empty. Give the protein's gene name.")
