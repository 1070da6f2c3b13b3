"""From a fitted model and the limits to checked bids. Nothing here reads or writes data."""
