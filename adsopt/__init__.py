"""Bids for hotel advertising that earn the most within each campaign's ROI floor and budget."""

__version__ = "0.1.0"
