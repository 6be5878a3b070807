# What PhraseCTM+ gains, and from which of its changes. See docs/phrasectm-protocol.md.


rule hold_out_phrase_documents:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        scores="results/<run>/phrasectm/{corpus}/held_out{seed}.json",
    log:
        "results/<run>/logs/hold_out_phrase_documents/{corpus}/seed{seed}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2500,
    params:
        step=step(
            "phrasectm.plus",
            corpus_name=wildcard("corpus"),
            n_topics=lambda wildcards: min(PHRASECTM.topics_of(wildcards.corpus), PHRASECTM.plus.n_topics),
            documents=PHRASECTM.plus.documents,
            seed=lambda wildcards: int(wildcards.seed),
            ablate=lambda wildcards: int(wildcards.seed) == PHRASECTM.seeds[0],
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.plus.score_held_out {params.step:q} {params.files:q} {threads} {log:q}"


rule recover_planted_text:
    output:
        scores="results/<run>/phrasectm/planted_text{seed}.json",
    log:
        "results/<run>/logs/recover_planted_text/seed{seed}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "phrasectm.plus",
            n_topics=PHRASECTM.plus.planted_topics,
            seed=lambda wildcards: int(wildcards.seed),
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.plus.recover_planted_text {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_plus:
    input:
        held_out=expand("results/<run>/phrasectm/{corpus}/held_out{seed}.json", corpus=PLUS_FACTS, seed=PHRASECTM.seeds),
        planted=expand("results/<run>/phrasectm/planted_text{seed}.json", seed=PHRASECTM.planted.seeds),
    output:
        summary=table_files("results/<run>/tables/phrasectm_plus_summary"),
        ablations=table_files("results/<run>/tables/phrasectm_plus_held_out"),
        edges=table_files("results/<run>/tables/phrasectm_plus_edges"),
        recovery=table_files("results/<run>/tables/phrasectm_plus_planted"),
    log:
        "results/<run>/logs/tabulate_plus.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.plus_tables"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.plus_tables.tabulate_plus {params.step:q} {params.files:q} {threads} {log:q}"


rule phrasectm_plus:
    input:
        rules.tabulate_plus.output if PHRASECTM.corpora else [],
