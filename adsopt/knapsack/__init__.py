"""Solvers that pick one option a row, on plain arrays."""
