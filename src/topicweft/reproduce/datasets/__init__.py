"""The public corpora: where they are, and how each is read."""
