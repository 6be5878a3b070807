# Where the data rules put things, and what each corpus needs.

from topicweft.reproduce.datasets.catalogue import dataset_fingerprint, dataset_names
from topicweft.reproduce.datasets.plan import check_local_files, local_files, pubmed_dataset, recipe, wikipedia_dataset

try:
    check_local_files(SETTINGS.data)
except TopicweftError as error:
    sys.exit(f"error: {error}")

# Jobs find the mirror in their environment. As a param, a change to it would rerun them.
if SETTINGS.mirror:
    os.environ.update(TOPICWEFT_MIRROR=SETTINGS.mirror)

PUBMED_ABSTRACTS = f"{OUT}/corpora/pubmed_abstracts.jsonl"
WIKIPEDIA_ARTICLES = f"{OUT}/corpora/wikipedia.jsonl"
WIKIPEDIA_CATEGORIES = f"{OUT}/corpora/wikipedia_categories.jsonl"
SPARSETP_TOPICS = f"{OUT}/corpora/sparsetp_topics.json"
HOLDS_OUT = SETTINGS.data.reference == "held-out"


def reference_file(corpus):
    """The JSON Lines in which a phrase corpus's NPMI is counted."""
    return f"{OUT}/corpora/held-out/{corpus}.jsonl" if HOLDS_OUT else WIKIPEDIA_ARTICLES


def checksum_file(dataset):
    return f"{OUT}/checksums/{dataset}.json"


def checksum_files(structure=(), phrases=()):
    """The checksums of every source behind these corpora, with their reference and outside topics."""
    recipes = [recipe(name, "structure", SETTINGS.data) for name in structure]
    recipes += [recipe(name, "phrases", SETTINGS.data) for name in phrases]
    datasets = {dataset for each in recipes for dataset in each.datasets}
    if phrases and not HOLDS_OUT:
        datasets.add(wikipedia_dataset(SETTINGS.data))
    if "newsgroups" in phrases:
        datasets.add("sparsetp")
    return [checksum_file(dataset) for dataset in sorted(datasets)]


def recipe_of(kind):
    return lambda wildcards: recipe(wildcards.corpus, kind, SETTINGS.data)


def size_cap_of(kind):
    return lambda wildcards: getattr(SETTINGS.data.max_documents, kind).get(wildcards.corpus)


def corpus_inputs(kind):
    def inputs(wildcards):
        datasets = recipe_of(kind)(wildcards).datasets
        parsed = {
            pubmed_dataset(SETTINGS.data): [PUBMED_ABSTRACTS],
            wikipedia_dataset(SETTINGS.data): [WIKIPEDIA_ARTICLES, WIKIPEDIA_CATEGORIES],
        }
        return {"checksums": [checksum_file(dataset) for dataset in datasets], "parsed": parsed.get(datasets[0], [])}

    return inputs


def source_inputs(dataset):
    return lambda wildcards: {"checksums": checksum_file(dataset), "local": local_files(dataset, SETTINGS.data)}
