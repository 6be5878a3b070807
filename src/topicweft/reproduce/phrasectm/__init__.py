"""The steps behind the PhraseCTM paper's tables and figures."""

EDGE_THRESHOLD = 0.3  # two topics with a higher centred correlation are joined in the graph

PLAIN, PLUS = "PhraseCTM", "PhraseCTM+"
