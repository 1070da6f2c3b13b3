"""Countries to open, and how a new sub-campaign should start."""
