"""Detectors of shifts in a daily series."""
