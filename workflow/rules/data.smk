# Download the sources and read them into corpora.


use rule job from base as download_dataset with:
    output:
        checksums="results/<run>/checksums/{dataset}.json",
    log:
        "results/<run>/logs/download_dataset/{dataset}.log",
    wildcard_constraints:
        dataset="|".join(dataset_names()),
    localrule: True  # a cluster's nodes may have no internet
    params:
        step=step(
            "datasets.parsing.download_dataset",
            dataset=wildcard("dataset"),
            fingerprint=lambda wildcards: dataset_fingerprint(wildcards.dataset),
        ),


use rule job from base as record_checksums with:
    input:
        lambda wildcards: trackable(files_of_dataset(wildcards)),
    output:
        checksums="results/<run>/checksums/{dataset}.json",
    log:
        "results/<run>/logs/record_checksums/{dataset}.log",
    wildcard_constraints:
        dataset=r"(?:own|full|titles)/[^/]+",
    params:
        step=step("datasets.parsing.record_checksums", local=files_of_dataset),
        stamps=lambda wildcards: stamps(files_of_dataset(wildcards)),


use rule job from base as parse_pubmed with:
    input:
        checksums=f"results/<run>/checksums/{PUBMED}.json",
    output:
        abstracts="results/<run>/corpora/pubmed_abstracts.jsonl",
    log:
        "results/<run>/logs/parse_pubmed.log",
    priority: 1
    params:
        step=step("datasets.parsing.parse_pubmed", local=lambda wildcards: local_files(PUBMED, SETTINGS.data)),


use rule job from base as parse_wikipedia with:
    input:
        checksums=f"results/<run>/checksums/{WIKIPEDIA}.json",
    output:
        articles="results/<run>/corpora/wikipedia.jsonl",
        categories="results/<run>/corpora/wikipedia_categories.jsonl",
    log:
        "results/<run>/logs/parse_wikipedia.log",
    threads: 16 if SETTINGS.data.wikipedia_dump else 1
    resources:
        mem_mb=lambda wildcards, threads: 900 + 100 * threads,
    params:
        step=step("datasets.parsing.parse_wikipedia", local=lambda wildcards: local_files(WIKIPEDIA, SETTINGS.data)),


use rule job from base as read_sparsetp_topics with:
    input:
        checksums="results/<run>/checksums/sparsetp.json",
    output:
        topics="results/<run>/corpora/sparsetp_topics.json",
    log:
        "results/<run>/logs/read_sparsetp_topics.log",
    params:
        step=step("datasets.parsing.read_sparsetp_topics"),


use rule job from base as build_structure_corpus with:
    input:
        unpack(corpus_inputs("structure")),
    output:
        corpus="results/<run>/corpora/structure/{corpus}.jsonl",
    log:
        "results/<run>/logs/build_structure_corpus/{corpus}.log",
    params:
        step=step(
            "datasets.building.build_structure_corpus",
            recipe=recipe_of("structure"),
            size=size_cap_of("structure"),
            seed=SETTINGS.data.seed,
        ),


use rule job from base as build_phrase_corpus with:
    input:
        unpack(corpus_inputs("phrases")),
    output:
        **({"held_out": "results/<run>/corpora/held-out/{corpus}.jsonl"} if HOLDS_OUT else {}),
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
    log:
        "results/<run>/logs/build_phrase_corpus/{corpus}.log",
    priority: 1
    params:
        step=step(
            "datasets.building.build_phrase_corpus",
            recipe=recipe_of("phrases"),
            size=size_cap_of("phrases"),
            held_out_size=SETTINGS.data.max_documents.held_out if HOLDS_OUT else None,
            seed=SETTINGS.data.seed,
        ),
