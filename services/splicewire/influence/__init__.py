"""Influences between gene groups, from time courses."""
