"""Report files in, bid files out."""
