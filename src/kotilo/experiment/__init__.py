"""Running a method on splits, and tuning it inside a training set."""
