"""Splits, standardization and inner cross-validation."""
