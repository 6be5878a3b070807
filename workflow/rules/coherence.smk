# Fit the phrase models, and compare their topics: Table 1 and Figure 3.


ruleorder: fit_phrasectm > fit_outside_phrase_method > fit_phrase_baseline > fit_phrase_model


rule tabulate_phrase_corpora:
    input:
        encoded=expand("results/<run>/phrases/{corpus}.npz", corpus=PHRASECTM.corpora),
        paper=f"{ROOT}/config/papers/phrasectm.yaml",
    output:
        table=table_files("results/<run>/tables/phrasectm_table1_corpora"),
    log:
        "results/<run>/logs/tabulate_phrase_corpora.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.tables", facts=PHRASE_FACTS),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.tables.tabulate_corpora {params.step:q} {params.files:q} {threads} {log:q}"


rule tune_tng:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        tuned="results/<run>/phrasectm/{corpus}/tng_priors.json",
    log:
        "results/<run>/logs/tune_tng/{corpus}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step(
            "phrasectm.tng_priors",
            settings=lambda wildcards: variant_settings(PHRASECTM, "tng", wildcards.corpus, PHRASECTM.seeds[0]),
            min_support=SETTINGS.phrases.text.min_support,
            grid=PHRASECTM.tng_grid,
            words=PHRASECTM.tng.words,
            most_fits=SETTINGS.tuning_fits,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.tng_priors.tune_tng {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_tng_priors:
    input:
        tuned=expand("results/<run>/phrasectm/{corpus}/tng_priors.json", corpus=PHRASECTM.corpora),
    output:
        table=table_files("results/<run>/tables/phrasectm_tng_priors"),
    log:
        "results/<run>/logs/tabulate_tng_priors.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.tables"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.tables.tabulate_tng_priors {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_phrase_model:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        tuned=tng_priors,
    output:
        summary="results/<run>/phrasectm/{corpus}/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_phrase_model/{corpus}/{model}/seed{seed}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=phrase_fit_step(variant_settings),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.fitting.fit {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_phrase_baseline:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
    output:
        summary="results/<run>/phrasectm/{corpus}/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_phrase_baseline/{corpus}/{model}/seed{seed}.log",
    wildcard_constraints:
        model="|".join(OTHER_BASELINES),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=BASELINE_STEP,
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.baselines.fit_baseline {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_outside_phrase_method:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        encoded="results/<run>/phrases/{corpus}.npz",
        programs=lambda wildcards: trackable(PHRASECTM.outside[wildcards.model].files()),
    output:
        summary="results/<run>/phrasectm/{corpus}/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_outside_phrase_method/{corpus}/{model}/seed{seed}.log",
    wildcard_constraints:
        model=one_of(PHRASECTM.outside),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step(
            "phrasectm.outside",
            program=lambda wildcards: PHRASECTM.outside[wildcards.model],
            n_topics=lambda wildcards: PHRASECTM.topics_of(wildcards.corpus),
            about=lambda wildcards: {**wildcards, "seed": int(wildcards.seed)},
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.outside.fit {params.step:q} {params.files:q} {threads} {log:q}"


# Our PhraseCTM at the first seed also runs stage two, and is kept as a model file.
rule fit_phrasectm:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        tuned=tng_priors,
    output:
        summary=f"results/<run>/phrasectm/{{corpus}}/phrasectm/seed{PHRASECTM.seeds[0]}.json",
        model_file="results/<run>/phrasectm/{corpus}/phrasectm.model",
    log:
        "results/<run>/logs/fit_phrasectm/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=phrase_fit_step(variant_settings),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.fitting.fit {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_top_phrases:
    input:
        summaries=expand(
            "results/<run>/phrasectm/{corpus}/{model}/seed{seed}.json",
            model=PHRASE_MODELS,
            seed=PHRASECTM.seeds[0],
            allow_missing=True,
        ),
    output:
        table=table_files("results/<run>/tables/phrasectm_topics_{corpus}"),
    log:
        "results/<run>/logs/tabulate_top_phrases/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.tables", facts=own_phrase_facts),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.tables.tabulate_top_phrases {params.step:q} {params.files:q} {threads} {log:q}"


rule score_phrase_models:
    input:
        summaries=expand(
            "results/<run>/phrasectm/{corpus}/{model}/seed{seed}.json",
            corpus=PHRASECTM.corpora,
            model=PHRASE_MODELS,
            seed=PHRASECTM.seeds,
        ),
        references=[
            f"results/<run>/corpora/held-out/{name}.jsonl" if HOLDS_OUT else "results/<run>/corpora/wikipedia.jsonl"
            for name in PHRASECTM.corpora
        ],
        within_reference=expand(
            "results/<run>/corpora/phrases/{corpus}.jsonl", corpus=filter(is_within_reference, PHRASECTM.corpora)
        ),
        sparsetp=["results/<run>/corpora/sparsetp_topics.json"] if "newsgroups" in PHRASECTM.corpora else [],
    output:
        scores="results/<run>/phrasectm/npmi.json",
        topic_scores="results/<run>/phrasectm/npmi_by_topic.csv",
    log:
        "results/<run>/logs/score_phrase_models.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step("phrasectm.scoring", corpora=PHRASECTM.corpora),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.scoring.score_fits {params.step:q} {params.files:q} {threads} {log:q}"


# The second reference: fit half of the corpus, and score in the other half.


ruleorder: fit_baseline_to_half > fit_phrase_model_to_half


rule fit_phrase_model_to_half:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
        tuned=tng_priors,
    output:
        summary="results/<run>/phrasectm/{corpus}/half/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_phrase_model_to_half/{corpus}/{model}/seed{seed}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=phrase_fit_step(half_settings),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.fitting.fit {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_baseline_to_half:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        summary="results/<run>/phrasectm/{corpus}/half/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_baseline_to_half/{corpus}/{model}/seed{seed}.log",
    wildcard_constraints:
        model="|".join(OTHER_BASELINES),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=BASELINE_STEP,
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.baselines.fit_baseline {params.step:q} {params.files:q} {threads} {log:q}"


rule score_in_other_half:
    input:
        summaries=expand(
            "results/<run>/phrasectm/{corpus}/half/{model}/seed{seed}.json",
            model=PHRASECTM.half_models,
            seed=PHRASECTM.half.seeds,
            allow_missing=True,
        ),
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        scores="results/<run>/phrasectm/{corpus}/half/npmi.json",
        topic_scores="results/<run>/phrasectm/{corpus}/half/npmi_by_topic.csv",
    log:
        "results/<run>/logs/score_in_other_half/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.scoring"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.scoring.score_halves {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_npmi:
    input:
        scores="results/<run>/phrasectm/npmi.json",
        halves=expand("results/<run>/phrasectm/{corpus}/half/npmi.json", corpus=HALVED),
        paper=f"{ROOT}/config/papers/phrasectm.yaml",
    output:
        table=table_files("results/<run>/tables/phrasectm_figure3_npmi"),
    log:
        "results/<run>/logs/tabulate_npmi.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.tables", facts=PHRASE_FACTS, reference=SETTINGS.data.reference),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.tables.tabulate_npmi {params.step:q} {params.files:q} {threads} {log:q}"


rule cut_npmi_table:
    input:
        grid="results/<run>/tables/phrasectm_figure3_npmi.csv",
        paper=f"{ROOT}/config/papers/phrasectm.yaml",
    output:
        table=table_files("results/<run>/tables/paper_phrasectm_figure3.{corpus}"),
    log:
        "results/<run>/logs/cut_npmi_table/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "paper_tables",
            corpus=wildcard("corpus"),
            facts=lambda wildcards: PHRASE_FACTS[wildcards.corpus],
            outside=list(PHRASECTM.outside),
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce paper_tables.cut_npmi_table {params.step:q} {params.files:q} {threads} {log:q}"


rule plot_paper_npmi:
    input:
        tables=expand("results/<run>/tables/paper_phrasectm_figure3.{corpus}.csv", corpus=PHRASECTM.corpora),
    output:
        figure=figure_files("results/<run>/figures/paper_phrasectm_figure3"),
    log:
        "results/<run>/logs/plot_paper_npmi.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("figures", facts=PHRASE_FACTS),
        files=named_files,
    shell:
        "python -m topicweft.reproduce figures.draw_paper_npmi {params.step:q} {params.files:q} {threads} {log:q}"


rule plot_npmi:
    input:
        table="results/<run>/tables/phrasectm_figure3_npmi.csv",
    output:
        figure=figure_files("results/<run>/figures/phrasectm_figure3_npmi"),
    log:
        "results/<run>/logs/plot_npmi.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("figures", facts=PHRASE_FACTS, reference=SETTINGS.data.reference),
        files=named_files,
    shell:
        "python -m topicweft.reproduce figures.draw_npmi {params.step:q} {params.files:q} {threads} {log:q}"
