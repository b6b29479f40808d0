"""Compare classifiers on measured specimens, and name the rest."""
