# The topic graph, and whether its edges can be trusted: Figure 4 and stage two.


rule draw_topic_graph:
    input:
        summary=f"results/<run>/phrasectm/{{corpus}}/phrasectm/seed{PHRASECTM.seeds[0]}.json",
    output:
        figure=figure_files("results/<run>/figures/phrasectm_figure4_graph_{corpus}"),
        graphml="results/<run>/figures/phrasectm_figure4_graph_{corpus}.graphml",
    log:
        "results/<run>/logs/draw_topic_graph/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("figures", facts=own_phrase_facts),
        files=named_files,
    shell:
        "python -m topicweft.reproduce figures.draw_correlations {params.step:q} {params.files:q} {threads} {log:q}"


rule recover_planted_correlations:
    output:
        scores="results/<run>/phrasectm/planted.json",
    log:
        "results/<run>/logs/recover_planted_correlations.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.stage_two", **PHRASECTM.planted.model_dump()),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.stage_two.recover_planted {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_planted_correlations:
    input:
        scores="results/<run>/phrasectm/planted.json",
    output:
        table=table_files("results/<run>/tables/phrasectm_stage_two_planted"),
    log:
        "results/<run>/logs/tabulate_planted_correlations.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.tables"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.tables.tabulate_planted {params.step:q} {params.files:q} {threads} {log:q}"


rule group_phrase_documents:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
    output:
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    log:
        "results/<run>/logs/group_phrase_documents/{corpus}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step("datasets.building"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce datasets.building.group_documents {params.step:q} {params.files:q} {threads} {log:q}"


rule compare_halves:
    input:
        model_file="results/<run>/phrasectm/{corpus}/phrasectm.model",
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        scores="results/<run>/phrasectm/{corpus}/halves.json",
    log:
        "results/<run>/logs/compare_halves/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step("phrasectm.stage_two", corpus_name=wildcard("corpus")),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.stage_two.compare_halves {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_edge_recurrence:
    input:
        scores=expand("results/<run>/phrasectm/{corpus}/halves.json", corpus=PHRASECTM.corpora),
    output:
        table=table_files("results/<run>/tables/phrasectm_stage_two_recurrence"),
    log:
        "results/<run>/logs/tabulate_edge_recurrence.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.tables", facts=PHRASE_FACTS),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.tables.tabulate_recurrence {params.step:q} {params.files:q} {threads} {log:q}"


# The sweep of kappa and the link threshold.


rule sweep_links:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        scores="results/<run>/phrasectm/{corpus}/sweep{seed}.json",
    log:
        "results/<run>/logs/sweep_links/{corpus}/seed{seed}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step(
            "phrasectm.sweep",
            corpus_name=wildcard("corpus"),
            points=lambda wildcards: sweep_settings(PHRASECTM, wildcards.corpus, int(wildcards.seed)),
            documents=PHRASECTM.sweep.documents,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.sweep.sweep_links {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_link_sweep:
    input:
        scores=expand(
            "results/<run>/phrasectm/{corpus}/sweep{seed}.json",
            corpus=PHRASECTM.sweep_corpora,
            seed=PHRASECTM.sweep.seeds,
        ),
    output:
        table=table_files("results/<run>/tables/phrasectm_link_sweep"),
    log:
        "results/<run>/logs/tabulate_link_sweep.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.tables", facts=SWEEP_FACTS),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.tables.tabulate_link_sweep {params.step:q} {params.files:q} {threads} {log:q}"
