"""Counting the alignments in a BAM, CRAM or SAM file.

`source` turns any of the three into BAM bytes, `records` decodes those into aligned blocks, `mates` joins
the blocks into fragments, and `junctions` and `features` count the fragments. `count` ties them together.
"""

from splicewire.formats.alignments.count import count_file

__all__ = ["count_file"]
