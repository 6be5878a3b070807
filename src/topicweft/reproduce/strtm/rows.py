"""Which models the strTM paper's tables hold, and what each may see. Rule files import this, so it stays light."""

LABELS, NOTHING, EXAMPLES = "document labels", "no labels; aligned", "development sentence labels"

# In the paper's order. The first kind of supervision is the one that the paper gives the model.
SUPERVISION = {
    "plsa": (LABELS, NOTHING),
    "lperm": (NOTHING, LABELS),
    "htmm": (NOTHING, LABELS),
    "nb-em": (LABELS,),
    "strtm": (LABELS, NOTHING),
    "strtm-plus": (LABELS, NOTHING),
}
ORDERING_METHODS = ("lperm", "htmm", "strtm", "strtm-plus")
GRAPH_METHODS = ("strtm", "strtm-plus")

# One job makes the rows that read no words, each from a number of stretches of the document.
TRIVIAL = "trivial"
TRIVIAL_STRETCHES = {"majority label": 1, "position alone": 10}
