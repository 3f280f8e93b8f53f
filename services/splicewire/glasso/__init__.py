"""From profiles to a network."""
