# The paths and settings that the PhraseCTM rules share.

from topicweft.reproduce.datasets.facts import corpus_facts
from topicweft.reproduce.datasets.plan import recipe, wikipedia_dataset
from topicweft.reproduce.phrasectm import plan as phrasectm_plan
from topicweft.reproduce.config.phrasectm import VARIANTS as PHRASE_MODELS

PHRASECTM = SETTINGS.phrasectm
PHRASECTM_PAPER = str(ROOT / "config" / "papers" / "phrasectm.yaml")
PHRASE_TEXT = f"{OUT}/corpora/phrases/{{corpus}}.jsonl"
PHRASE_ENCODED = f"{OUT}/phrases/{{corpus}}.npz"
PHRASE_GROUPS = f"{OUT}/phrasectm/{{corpus}}/groups.json"
PHRASE_FIT = f"{OUT}/phrasectm/{{corpus}}/{{model}}/seed{{seed}}.json"
GRAPH_FIT = PHRASE_FIT.format(corpus="{corpus}", model="phrasectm", seed=PHRASECTM.seeds[0])
GRAPH_MODEL = f"{OUT}/phrasectm/{{corpus}}/phrasectm.model"


def phrase_facts(corpora):
    return {corpus: corpus_facts(corpus, "phrases", SETTINGS.data) for corpus in corpora}


def own_phrase_facts(wildcards):
    return phrase_facts([wildcards.corpus])


def is_within_reference(corpus):
    return not HOLDS_OUT and wikipedia_dataset(SETTINGS.data) in recipe(corpus, "phrases", SETTINGS.data).datasets


def phrase_fit_step(wildcards):
    """The graph's fit has no `model` or `seed` wildcard."""
    model, seed = wildcards.get("model", "phrasectm"), int(wildcards.get("seed", PHRASECTM.seeds[0]))
    return step(
        "phrasectm.fitting.fit",
        recipe=phrasectm_plan.recipe(PHRASECTM, model, wildcards.corpus, seed),
        method=PHRASE_MODELS[model].method,
        about={"corpus": wildcards.corpus, "model": model, "seed": seed},
    )(wildcards)


def sweep_points(wildcards):
    return phrasectm_plan.sweep_settings(PHRASECTM, wildcards.corpus, int(wildcards.seed))


try:
    phrasectm_plan.check_model_settings(PHRASECTM)
    PHRASE_FACTS = phrase_facts(PHRASECTM.corpora)
    SWEEP_FACTS = phrase_facts(PHRASECTM.sweep_corpora)
    STUDY_LOGS = phrasectm_plan.study_logs(PHRASECTM)
except TopicweftError as error:
    sys.exit(f"error: {error}")
