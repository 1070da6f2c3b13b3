"""What the evidence says about clicks, cost and revenue at each bid."""
