# Where the strTM rules put things, and which corpora each table holds.

from topicweft.reproduce.datasets.facts import corpus_facts
from topicweft.reproduce.strtm.rows import GRAPH_METHODS, ORDERING_METHODS, SUPERVISION, TRIVIAL

STRTM = SETTINGS.strtm
try:
    STRTM_CORPORA = {name: corpus_facts(name, "structure", SETTINGS.data) for name in STRTM.corpora}
    for method, settings in STRTM.models.items():
        check_model(method, settings)
    for method, grid in STRTM.grids.items():
        for extreme in (min, max):
            check_model(method, {name: extreme(values) for name, values in grid.items()})
except TopicweftError as error:
    sys.exit(f"error: {error}")
STRTM_LABELLED = {name: facts for name, facts in STRTM_CORPORA.items() if facts.sentence_labels}
STRTM_PAPER = str(ROOT / "config" / "papers" / "strtm.yaml")
ANNOTATORS = [*SUPERVISION, TRIVIAL]
TUNED_METHODS = [method for method in SUPERVISION if STRTM.grid_of(method)]

STRTM_OUT = f"{OUT}/strtm/{{corpus}}"
STRTM_CORPUS = f"{STRTM_OUT}/corpus.jsonl"
STRTM_PLAN = f"{STRTM_OUT}/plan.json"
STRTM_TUNED = f"{STRTM_OUT}/tuning/{{model}}.json"
STRTM_GRAPH = f"{STRTM_OUT}/graph/{{model}}.json"
ANNOTATION_FITS = f"{STRTM_OUT}/annotation/{{model}}.json"
ANNOTATION_DOCUMENTS = f"{STRTM_OUT}/annotation/{{model}}.jsonl"
ORDERING_FITS = f"{STRTM_OUT}/ordering/{{model}}.json"
ORDERING_DOCUMENTS = f"{STRTM_OUT}/ordering/{{model}}.jsonl"
ABLATION_FITS = f"{STRTM_OUT}/ablation/{{model}}.json"
# It quotes the corpora, so it lies apart from the tables that can be published.
REORDERINGS_WITH_TEXT = multiext(f"{OUT}/strtm/table6_with_text", ".csv", ".md", ".tex")


def strtm_tuned(wildcards):
    return [STRTM_TUNED.format(**wildcards)] if wildcards.model in TUNED_METHODS else []


def strtm_fixed(wildcards):
    return STRTM.models.get(wildcards.model, {})


def annotated_in(number):
    """Table 4 is the paper's Review corpus and its stand-ins. Table 3 is every other labelled corpus."""
    in_table4 = int(number) == 4
    return {name: facts for name, facts in STRTM_LABELLED.items() if (facts.stands_for == "Review") == in_table4}
