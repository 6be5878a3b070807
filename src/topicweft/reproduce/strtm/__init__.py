"""The strTM paper's experiments. Here are the models of its tables, and the supervision that each gets.

Rule files import this, so it stays light.
"""

LABELS, NOTHING, EXAMPLES = "document labels", "no labels; aligned", "development sentence labels"
# The paper's strTM holds only a document's first sentence to its labels. Every other model holds all of them.
THROUGHOUT = "document labels, on every sentence"

# In the paper's order. The first kind of supervision is the one that the paper gives the model.
SUPERVISION = {
    "plsa": (LABELS, NOTHING),
    "lperm": (NOTHING, LABELS),
    "htmm": (NOTHING, LABELS),
    "nb-em": (LABELS,),
    "strtm": (LABELS, THROUGHOUT, NOTHING),
    "strtm-plus": (LABELS, NOTHING),
}
EQUAL_SUPERVISION = {**dict.fromkeys(SUPERVISION, LABELS), "strtm": THROUGHOUT}
ORDERING_METHODS = ("lperm", "htmm", "strtm", "strtm-plus")
RIDGE = "ridge"  # a baseline for ordering that the paper lacks
GRAPH_METHODS = ("strtm", "strtm-plus")

# One job makes the baselines that read no words. Each cuts a document into so many bins by position.
TRIVIAL = "trivial"
TRIVIAL_BINS = {"majority label": 1, "position alone": 10}
