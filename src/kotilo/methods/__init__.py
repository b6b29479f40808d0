"""The classifiers, their kernels and their registry."""
