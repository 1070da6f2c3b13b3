"""Simulated markets whose true curves are known, for running and scoring the real jobs."""
