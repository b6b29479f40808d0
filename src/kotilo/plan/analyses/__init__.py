"""The analyses that a study may add to its comparison, a file each."""
