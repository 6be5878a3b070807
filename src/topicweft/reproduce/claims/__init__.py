"""The verdicts on the claims in config/papers/, from the scores that a run has saved."""
