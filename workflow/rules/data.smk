# Download the sources and read them into corpora.


rule download_dataset:
    output:
        checksums="results/<run>/checksums/{dataset}.json",
    log:
        "results/<run>/logs/download_dataset/{dataset}.log",
    wildcard_constraints:
        dataset="|".join(dataset_names()),
    localrule: True  # a cluster's nodes may have no internet
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "datasets.parsing",
            dataset=wildcard("dataset"),
            fingerprint=lambda wildcards: dataset_fingerprint(wildcards.dataset),
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.parsing.download_dataset {params.step:q} {params.files:q} {threads} {log:q}"


rule record_checksums:
    input:
        lambda wildcards: trackable(files_of_dataset(wildcards)),
    output:
        checksums="results/<run>/checksums/{dataset}.json",
    log:
        "results/<run>/logs/record_checksums/{dataset}.log",
    wildcard_constraints:
        dataset=r"(?:own|full|titles)/[^/]+",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("datasets.parsing", local=files_of_dataset),
        stamps=lambda wildcards: stamps(files_of_dataset(wildcards)),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.parsing.record_checksums {params.step:q} {params.files:q} {threads} {log:q}"


rule fetch_authors_corpus:
    input:
        local=lambda wildcards: local_files(f"authors/{wildcards.corpus}", SETTINGS.data),
    output:
        checksums="results/<run>/checksums/authors/{corpus}.json",
    log:
        "results/<run>/logs/fetch_authors_corpus/{corpus}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "datasets.authors",
            name=wildcard("corpus"),
            source=lambda wildcards: SETTINGS.data.authors[wildcards.corpus],
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.authors.fetch_corpus {params.step:q} {params.files:q} {threads} {log:q}"


rule parse_pubmed:
    input:
        checksums=f"results/<run>/checksums/{PUBMED}.json",
    output:
        abstracts="results/<run>/corpora/pubmed_abstracts.jsonl",
    log:
        "results/<run>/logs/parse_pubmed.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("datasets.parsing", local=lambda wildcards: local_files(PUBMED, SETTINGS.data)),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.parsing.parse_pubmed {params.step:q} {params.files:q} {threads} {log:q}"


rule parse_wikipedia:
    input:
        checksums=f"results/<run>/checksums/{WIKIPEDIA}.json",
    output:
        articles="results/<run>/corpora/wikipedia.jsonl",
        categories="results/<run>/corpora/wikipedia_categories.jsonl",
    log:
        "results/<run>/logs/parse_wikipedia.log",
    conda:
        ENVIRONMENT
    threads: 16 if SETTINGS.data.wikipedia_dump else 1
    resources:
        mem_mb=lambda wildcards, threads: 900 + 100 * threads,
    params:
        step=step("datasets.parsing", local=lambda wildcards: local_files(WIKIPEDIA, SETTINGS.data)),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.parsing.parse_wikipedia {params.step:q} {params.files:q} {threads} {log:q}"


rule read_sparsetp_topics:
    input:
        checksums="results/<run>/checksums/sparsetp.json",
    output:
        topics="results/<run>/corpora/sparsetp_topics.json",
    log:
        "results/<run>/logs/read_sparsetp_topics.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("datasets.parsing"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.parsing.read_sparsetp_topics {params.step:q} {params.files:q} {threads} {log:q}"


rule build_structure_corpus:
    input:
        unpack(corpus_inputs("structure")),
    output:
        corpus="results/<run>/corpora/structure/{corpus}.jsonl",
    log:
        "results/<run>/logs/build_structure_corpus/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "datasets.building",
            recipe=recipe_of("structure"),
            size=size_cap_of("structure"),
            seed=SETTINGS.data.seed,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.building.build_structure_corpus {params.step:q} {params.files:q} {threads} {log:q}"


rule build_phrase_corpus:
    input:
        unpack(corpus_inputs("phrases")),
    output:
        **({"held_out": "results/<run>/corpora/held-out/{corpus}.jsonl"} if HOLDS_OUT else {}),
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
    log:
        "results/<run>/logs/build_phrase_corpus/{corpus}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "datasets.building",
            recipe=recipe_of("phrases"),
            size=size_cap_of("phrases"),
            held_out_size=SETTINGS.data.max_documents.held_out if HOLDS_OUT else None,
            seed=SETTINGS.data.seed,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.building.build_phrase_corpus {params.step:q} {params.files:q} {threads} {log:q}"
