"""All that only the papers need: datasets, experiments, claims and publishing."""
