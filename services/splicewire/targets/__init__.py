"""Direct targets of one protein, from CLIP, motifs and splicing."""
