"""The joined settings, their YAML file, and defaults by the data's size."""
