"""Collapsed Gibbs samplers."""
