"""The steps behind the PhraseCTM paper's tables and figures."""
