"""Variable selection on training rows."""
