# The checked config, and the functions that the rules use.

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path


def put_first(variable, folder):
    os.environ.update({variable: os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))})


# Jobs run on the Python that runs Snakemake, and a checkout's source wins over any installed copy.
put_first("PATH", Path(sys.executable).parent)
SOURCE = Path(str(workflow.current_basedir)).parent.parent / "src"
if (SOURCE / "topicweft").is_dir():
    sys.path.insert(0, str(SOURCE.resolve()))
    put_first("PYTHONPATH", SOURCE.resolve())

from topicweft.errors import TopicweftError
from topicweft.phrases.autophrase_folder import find_autophrase, program_identity
from topicweft.reproduce.config import check_run, departures_from_paper_run, parse_config, with_quick_run
from topicweft.reproduce.phrasectm.settings import OTHER_BASELINES, VARIANTS
from topicweft.reproduce.phrasectm.settings import half_settings, study_logs, sweep_settings, variant_settings
from topicweft.reproduce.datasets.fetch import dataset_fingerprint, dataset_names
from topicweft.reproduce.datasets.plan import (
    corpus_facts,
    corpus_recipe,
    local_files,
    pubmed_dataset,
    wikipedia_dataset,
)
from topicweft.reproduce.exhibits import EXHIBITS, exhibit_of
from topicweft.reproduce.locking import hold_folder
from topicweft.reproduce.steps import named_files, step, wildcard
from topicweft.reproduce.strtm import GRAPH_METHODS, ORDERING_METHODS, RIDGE, SUPERVISION, TRIVIAL
from topicweft.runtime.sources import project_root

ROOT = project_root()
ENVIRONMENT = str(ROOT / "envs" / "environment.yaml")


def facts_of(corpora, kind):
    return {name: corpus_facts(name, kind, SETTINGS.data, f"results/{SETTINGS.run}/corpora") for name in corpora}


def phrase_facts(corpora):
    return facts_of(corpora, "phrases")


try:
    SETTINGS = parse_config(with_quick_run(config))
    check_run(SETTINGS)
    STRTM, PHRASECTM = SETTINGS.strtm, SETTINGS.phrasectm
    STRTM_CORPORA = facts_of(STRTM.corpora, "structure")
    MORE_CURVE_FACTS = facts_of(STRTM.curves.more_corpora, "structure")
    PHRASE_FACTS, SWEEP_FACTS = phrase_facts(PHRASECTM.corpora), phrase_facts(PHRASECTM.sweep_corpora)
    PLUS_FACTS = phrase_facts(PHRASECTM.plus_corpora)
    SUBJECT_FACTS = phrase_facts(SETTINGS.subjects.corpora)
    STUDY_LOGS = study_logs(PHRASECTM)
except TopicweftError as error:
    sys.exit(f"error: {error}")

# Jobs find the mirror in their environment. As a param, a change to it would rerun them.
if SETTINGS.mirror:
    os.environ.update(TOPICWEFT_MIRROR=SETTINGS.mirror)
# A conda environment has no AutoPhrase of its own.
with suppress(TopicweftError):
    os.environ.setdefault("TOPICWEFT_AUTOPHRASE", str(find_autophrase()))

PUBMED, WIKIPEDIA = pubmed_dataset(SETTINGS.data), wikipedia_dataset(SETTINGS.data)
HOLDS_OUT = SETTINGS.data.reference == "held-out"
STRTM_LABELLED = {name: facts for name, facts in STRTM_CORPORA.items() if facts.sentence_labels}
ANNOTATORS = [*SUPERVISION, TRIVIAL, *STRTM.outside]
PHRASE_MODELS = [*VARIANTS, *OTHER_BASELINES, *PHRASECTM.outside]
HALVED = PHRASECTM.corpora if PHRASECTM.half.seeds else []
ORDERERS = [RIDGE, *ORDERING_METHODS]
TUNED_METHODS = [method for method in SUPERVISION if STRTM.grid_of(method)]
JUDGED = {paper: facts for paper, facts in (("strtm", STRTM_CORPORA), ("phrasectm", PHRASE_FACTS)) if facts}
# A corpus that was added for a paper's experiments is analysed only on request.
IN_EXPERIMENTS = {*STRTM.corpora, *MORE_CURVE_FACTS, *PHRASECTM.corpora, *SUBJECT_FACTS}
IN_EXPERIMENTS |= {sweep.corpus for sweep in SETTINGS.sweeps.values()}
OWN_ALONE = [name for name in SETTINGS.data.own if name not in IN_EXPERIMENTS]
SUBJECT_METHODS = ["ours", "baselines", *["bertopic"] * bool(SETTINGS.subjects.encoder and find_spec("bertopic"))]


def results_or_error(wildcards):
    if not RESULTS:
        sys.exit(
            f"error: the run {SETTINGS.run!r} would do nothing. A config that names its run stands alone, so it must "
            "name corpora, such as strtm.corpora, phrasectm.corpora or data.own. Without `run`, it amends the quick run"
        )
    return RESULTS


def caption_file(exhibit):
    return str(ROOT / "workflow" / "report" / f"{exhibit.caption}.rst")


def reported(path):
    """Mark a table or a figure for `snakemake --report`."""
    exhibit = exhibit_of(Path(path).stem)
    labels = {"order": f"{EXHIBITS.index(exhibit) + 1:02}", "shows": exhibit.heading, "file": Path(path).name}
    return report(path, caption=caption_file(exhibit), category=exhibit.part, labels=labels)


def table_files(stem):
    return [reported(f"{stem}.csv"), f"{stem}.md", f"{stem}.tex"]


def figure_files(stem):
    return [f"{stem}.pdf", reported(f"{stem}.png")]


def trackable(paths):
    """Snakemake takes a brace in an input for a wildcard, and has no escape for it. `stamps` follows such files."""
    return [path for path in paths if "{" not in path]


def stamps(paths):
    return [f"{path} {os.stat(path).st_size} {os.stat(path).st_mtime_ns}" for path in paths if "{" in path]


def files_of_dataset(wildcards):
    return local_files(wildcards.dataset, SETTINGS.data)


def recipe_of(kind):
    return lambda wildcards: corpus_recipe(wildcards.corpus, kind, SETTINGS.data)


def size_cap_of(kind):
    return lambda wildcards: getattr(SETTINGS.data.max_documents, kind).get(wildcards.corpus)


def corpus_inputs(kind):
    parsed = {
        PUBMED: ["results/<run>/corpora/pubmed_abstracts.jsonl"],
        WIKIPEDIA: ["results/<run>/corpora/wikipedia.jsonl", "results/<run>/corpora/wikipedia_categories.jsonl"],
    }

    def inputs(wildcards):
        datasets = recipe_of(kind)(wildcards).datasets
        checksums = [f"results/<run>/checksums/{dataset}.json" for dataset in datasets]
        return {"checksums": checksums, "parsed": parsed.get(datasets[0], [])}

    return inputs


def datasets_of_the_run():
    """The sources of its corpora, of their NPMI reference, and of SparseTP's topics."""
    recipes = [corpus_recipe(name, "structure", SETTINGS.data) for name in [*STRTM.corpora, *MORE_CURVE_FACTS]]
    phrase_corpora = [*PHRASECTM.corpora, *PLUS_FACTS, *SUBJECT_FACTS]
    recipes += [corpus_recipe(name, "phrases", SETTINGS.data) for name in phrase_corpora]
    recipes += [corpus_recipe(sweep.corpus, sweep.family, SETTINGS.data) for sweep in SETTINGS.sweeps.values()]
    datasets = {dataset for recipe in recipes for dataset in recipe.datasets}
    if PHRASECTM.corpora and not HOLDS_OUT:
        datasets.add(WIKIPEDIA)
    if "newsgroups" in PHRASECTM.corpora:
        datasets.add("sparsetp")
    return [*sorted(datasets), *(f"own/{name}" for name in OWN_ALONE)]


def analysis_of(wildcards):
    return SETTINGS.analysis.of(wildcards.corpus)


def analysed(suffix, corpora):
    folder = "results/<run>/analysis"
    return [f"{folder}/{name}/{family}.{suffix}" for name in corpora for family in SETTINGS.analysis.of(name).chosen()]


def one_of(names):
    """A wildcard's pattern, which matches nothing if there are no names."""
    return "|".join(names) or "(?!)"


def points_of_sweep(wildcards):
    sweep = SETTINGS.sweeps[wildcards.sweep]
    return [f"results/<run>/sweeps/{wildcards.sweep}/{sweep.corpus}/{point}.json" for point in sweep.points]


def settings_of_point(wildcards):
    sweep = SETTINGS.sweeps[wildcards.sweep]
    usual = {"n_topics": PHRASECTM.topics_of(sweep.corpus)} if sweep.family == "phrases" else {}
    return usual | sweep.points[wildcards.point]


def if_tuned(path):
    return lambda wildcards: [path.format(**wildcards)] if wildcards.model in TUNED_METHODS else []


def strtm_fixed(wildcards):
    return STRTM.models.get(wildcards.model, {})


def annotated_in(number):
    """Table 4 is the paper's Review corpus and its stand-ins. Table 3 is every other labelled corpus."""
    in_table4 = int(number) == 4
    return {name: facts for name, facts in STRTM_LABELLED.items() if (facts.stands_for == "Review") == in_table4}


def own_phrase_facts(wildcards):
    return phrase_facts([wildcards.corpus])


def is_within_reference(corpus):
    return not HOLDS_OUT and WIKIPEDIA in corpus_recipe(corpus, "phrases", SETTINGS.data).datasets


def tng_priors(wildcards):
    return [f"results/<run>/phrasectm/{wildcards.corpus}/tng_priors.json"] if wildcards.get("model") == "tng" else []


def phrase_fit_step(settings_of):
    def describe(wildcards):
        """The graph's fit has no `model` or `seed` wildcard."""
        model, seed = wildcards.get("model", "phrasectm"), int(wildcards.get("seed", PHRASECTM.seeds[0]))
        return step(
            "phrasectm.fitting",
            settings=settings_of(PHRASECTM, model, wildcards.corpus, seed),
            method=VARIANTS[model].method,
            as_printed=VARIANTS[model].as_printed,
            both_starts=PHRASECTM.tries_both_starts(model, is_half=settings_of is half_settings),
            about={"corpus": wildcards.corpus, "model": model, "seed": seed},
        )(wildcards)

    return describe


BASELINE_STEP = step(
    "phrasectm.baselines",
    n_topics=lambda wildcards: PHRASECTM.topics_of(wildcards.corpus),
    about=lambda wildcards: {**wildcards, "seed": int(wildcards.seed)},
)
