"""What each command does: read, decide, write."""
