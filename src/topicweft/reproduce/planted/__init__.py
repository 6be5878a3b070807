"""Why claims fail: each paper's experiment on text from its own model, moved step by step towards real text."""
