"""From junction counts and probe signals to PSI and expression."""
