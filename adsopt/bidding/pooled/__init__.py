"""The default strategy: the most expected revenue that each campaign can safely have."""
