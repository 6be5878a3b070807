"""The steps behind the strTM paper's tables and figures."""
