"""Every option, with its default and its range. Standard library only."""
