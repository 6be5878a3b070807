"""The workflow's config."""
