"""Connections, transactions, the lock and the set-up of the tables."""
