"""Modules, centrality and enrichment of a network."""
