"""The papers' scores."""
