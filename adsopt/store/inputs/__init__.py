"""The platform's tables: read for a night, and written by import."""
