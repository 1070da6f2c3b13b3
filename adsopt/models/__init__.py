"""The pooled model: clicks, cost and revenue at any bid. `priors` holds all its assumptions."""
