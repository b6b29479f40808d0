"""Step folders, their readers and writers, and the results folder."""
