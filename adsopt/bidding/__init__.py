"""From beliefs and limits to bids. Values in, values out."""
