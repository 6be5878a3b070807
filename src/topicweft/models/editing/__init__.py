"""Merge, drop, split and add topics, and group them into themes, with no new fit of the rest."""
