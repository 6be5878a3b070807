# How often a document lands in the topic of its subject. See docs/subjects.md.


rule draw_subject_sample:
    input:
        unpack(corpus_inputs("phrases")),
    output:
        corpus="results/<run>/subjects/{corpus}/sample.jsonl",
        vectors="results/<run>/subjects/{corpus}/vectors.npy",
    log:
        "results/<run>/logs/draw_subject_sample/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "subjects.samples",
            recipe=recipe_of("phrases"),
            documents=SETTINGS.subjects.documents,
            encoder=SETTINGS.subjects.encoder,
            seed=SETTINGS.data.seed,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce subjects.samples.draw_sample {params.step:q} {params.files:q} {threads} {log:q}"


rule find_subjects:
    input:
        corpus="results/<run>/subjects/{corpus}/sample.jsonl",
        vectors="results/<run>/subjects/{corpus}/vectors.npy",
    output:
        found="results/<run>/subjects/{corpus}/ours.json",
    log:
        "results/<run>/logs/find_subjects/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step("subjects.ours", seeds=SETTINGS.subjects.seeds),
        files=named_files,
    shell:
        "python -m topicweft.reproduce subjects.ours.fit_ours {params.step:q} {params.files:q} {threads} {log:q}"


rule find_subjects_by_baselines:
    input:
        corpus="results/<run>/subjects/{corpus}/sample.jsonl",
        vectors="results/<run>/subjects/{corpus}/vectors.npy",
    output:
        found="results/<run>/subjects/{corpus}/baselines.json",
    log:
        "results/<run>/logs/find_subjects_by_baselines/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step("subjects.baselines", seeds=SETTINGS.subjects.seeds),
        files=named_files,
    shell:
        "python -m topicweft.reproduce subjects.baselines.fit_baselines {params.step:q} {params.files:q} {threads} {log:q}"


rule find_subjects_by_bertopic:
    input:
        corpus="results/<run>/subjects/{corpus}/sample.jsonl",
        vectors="results/<run>/subjects/{corpus}/vectors.npy",
    output:
        found="results/<run>/subjects/{corpus}/bertopic.json",
    log:
        "results/<run>/logs/find_subjects_by_bertopic/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step("subjects.bertopic_peer", seeds=SETTINGS.subjects.seeds),
        files=named_files,
    shell:
        "python -m topicweft.reproduce subjects.bertopic_peer.fit_bertopic {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_subjects:
    input:
        corpora=expand("results/<run>/subjects/{corpus}/sample.jsonl", corpus=SUBJECT_FACTS),
        vectors=expand("results/<run>/subjects/{corpus}/vectors.npy", corpus=SUBJECT_FACTS),
        found=expand("results/<run>/subjects/{corpus}/{methods}.json", corpus=SUBJECT_FACTS, methods=SUBJECT_METHODS),
    output:
        table=table_files("results/<run>/tables/subjects"),
        summary=table_files("results/<run>/tables/subjects_summary"),
    log:
        "results/<run>/logs/tabulate_subjects.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("subjects.tables", titles=[facts.title for facts in SUBJECT_FACTS.values()]),
        files=named_files,
    shell:
        "python -m topicweft.reproduce subjects.tables.tabulate_subjects {params.step:q} {params.files:q} {threads} {log:q}"


rule subjects:
    """how often a document lands in the topic of its subject"""
    input:
        rules.tabulate_subjects.output if SUBJECT_FACTS else [],
