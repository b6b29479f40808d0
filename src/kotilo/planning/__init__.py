"""The parts of a plan: what the data is, what to fit, keys and costs."""
