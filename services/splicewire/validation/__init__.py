"""A network against knock-downs."""
