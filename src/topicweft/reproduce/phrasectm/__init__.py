"""The steps behind the PhraseCTM paper's tables and figures."""

EDGE_THRESHOLD = 0.3  # two topics with a higher centred correlation are joined in the graph
RECURRENCE_THRESHOLD = 0.15  # an edge of one half of a corpus recurs if the other half has it above this

PLAIN, PLUS = "PhraseCTM", "PhraseCTM+"
