"""The default strategy: the best bids for each campaign's goal that safely keep its limits."""
