"""Tiling arrays: a probe every 38 bases, each with its own affinity, over a background."""

from pathlib import Path

import numpy as np
import polars as pl

from splicewire.simulate.genome import Genome

SPACING = 38
_BACKGROUND = 30


class Scanner:
    def __init__(self, genome: Genome, random: np.random.Generator) -> None:
        self._probes = pl.concat(
            pl.DataFrame({"chrom": chrom, "position": np.arange(SPACING, len(bases), SPACING)})
            for chrom, bases in genome.chromosomes.items()
        )
        steps = pl.int_ranges((pl.col("start") - 1) // SPACING + 1, pl.col("end") // SPACING + 1)
        held = genome.exons.select("chrom", "form", position=steps * SPACING).explode("position")
        held = held.join(self._probes.with_row_index(), on=["chrom", "position"], maintain_order="left")
        self._probe, self._form = held["index"].to_numpy(), held["form"].to_numpy()
        self._affinity = random.lognormal(0, 0.15, self._probes.height)

    def write_array(self, abundance: np.ndarray, random: np.random.Generator, path: Path) -> None:
        count = self._probes.height
        bound = 5 * self._affinity * np.bincount(self._probe, abundance[self._form], count)
        signal = bound * random.lognormal(0, 0.1, count) + random.normal(_BACKGROUND, 8, count)
        brightness = random.lognormal(0, 0.2)
        self._probes.with_columns(signal=(signal * brightness).round(1)).write_csv(
            path, separator="\t", include_header=False
        )
