"""Markets whose truth is known, played through the real jobs."""
