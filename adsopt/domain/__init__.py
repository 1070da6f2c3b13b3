"""Frozen values in the advertiser's words."""
