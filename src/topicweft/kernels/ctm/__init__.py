"""Correlated topic models."""
