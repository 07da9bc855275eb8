"""Compares what was handed in with what was expected, so that a right answer passes in any ordinary form."""
