"""Vary one setting of one model, and score each value on held-out documents."""
