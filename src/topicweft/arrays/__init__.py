"""Array helpers that know nothing of text or topics."""
