"""What every night does: read, check, fit the market, plan batches of hotels, write."""
