"""The command that profiles/cluster, and users' copies of it, call."""
