"""Making, assessing and storing the final model."""
