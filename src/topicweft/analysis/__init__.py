"""What a user asks of a fitted model."""
