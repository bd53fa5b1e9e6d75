"""Curiosity methods behind one interface. Knows no agent and no task."""
