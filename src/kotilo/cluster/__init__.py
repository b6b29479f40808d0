"""Running on a cluster: what goes into one job, and talking to schedulers."""
