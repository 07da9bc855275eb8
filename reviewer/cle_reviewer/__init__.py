"""Rubric and submission in, verdicts and evidence out. Importing this package loads only the standard library."""

from cle_reviewer.inside.work import AppError, Work

__all__ = ["AppError", "Work"]
