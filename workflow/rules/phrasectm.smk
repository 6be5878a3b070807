# The PhraseCTM paper. First mine each corpus's phrases, and encode it with their link scores.
# The rules that lead to TNG's fit have priority, or that long job would run alone at the end.


rule mine_phrases:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
    output:
        phrases="results/<run>/phrases/{corpus}.tsv",
    log:
        "results/<run>/logs/mine_phrases/{corpus}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step(
            "phrasectm.phrases",
            text=SETTINGS.phrases.text,
            mining=SETTINGS.phrases.mining,
            program=program_identity(SETTINGS.phrases.mining),
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.phrases.mine_phrases {params.step:q} {params.files:q} {threads} {log:q}"


rule link_phrases:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        phrases="results/<run>/phrases/{corpus}.tsv",
    output:
        encoded="results/<run>/phrases/{corpus}.npz",
        links="results/<run>/phrases/{corpus}.links.csv",
    log:
        "results/<run>/logs/link_phrases/{corpus}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step("phrasectm.phrases", text=SETTINGS.phrases.text, filters=SETTINGS.phrases.filters),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.phrases.link_phrases {params.step:q} {params.files:q} {threads} {log:q}"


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


# The labelling study: its page, and Table 2 from the logs of the people who took part.


rule build_labelling_page:
    input:
        summaries=expand(
            "results/<run>/phrasectm/{corpus}/{model}/seed{seed}.json",
            corpus=PHRASECTM.study_corpora,
            model=["word-ctm", "phrasectm"],
            seed=PHRASECTM.seeds[0],
        ),
    output:
        page="results/<run>/phrasectm/labelling.html",
    log:
        "results/<run>/logs/build_labelling_page.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.study", target=PHRASECTM.study_target),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.study.build_page {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_labelling_times:
    input:
        logs=STUDY_LOGS,
        paper=f"{ROOT}/config/papers/phrasectm.yaml",
    output:
        table=table_files("results/<run>/tables/phrasectm_table2_labelling"),
    log:
        "results/<run>/logs/tabulate_labelling_times.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("phrasectm.study"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.study.labelling_table {params.step:q} {params.files:q} {threads} {log:q}"


# A target for each table and figure.


rule phrasectm_table1:
    input:
        table_files("results/<run>/tables/phrasectm_table1_corpora"),


rule phrasectm_topics:
    input:
        [table_files(f"results/<run>/tables/phrasectm_topics_{name}") for name in PHRASECTM.corpora],


rule phrasectm_figure3:
    input:
        [table_files(f"results/<run>/tables/paper_phrasectm_figure3.{name}") for name in PHRASECTM.corpora],
        figure_files("results/<run>/figures/paper_phrasectm_figure3"),
        table_files("results/<run>/tables/phrasectm_figure3_npmi"),
        figure_files("results/<run>/figures/phrasectm_figure3_npmi"),
        table_files("results/<run>/tables/phrasectm_tng_priors") if PHRASECTM.tng_grid else [],


rule phrasectm_figure4:
    input:
        expand(
            "results/<run>/figures/phrasectm_figure4_graph_{corpus}.{form}",
            corpus=PHRASECTM.corpora,
            form=["pdf", "png", "graphml"],
        ),


rule phrasectm_table2:
    input:
        "results/<run>/phrasectm/labelling.html",
        table_files("results/<run>/tables/phrasectm_table2_labelling"),


rule phrasectm_links:
    input:
        table_files("results/<run>/tables/phrasectm_link_sweep"),


rule phrasectm_stage_two:
    input:
        table_files("results/<run>/tables/phrasectm_stage_two_planted"),
        table_files("results/<run>/tables/phrasectm_stage_two_recurrence"),


rule phrasectm:
    """every table and figure of the PhraseCTM paper"""
    input:
        branch(
            bool(PHRASECTM.corpora),
            then=[
                *rules.phrasectm_table1.input,
                *rules.phrasectm_topics.input,
                *rules.phrasectm_figure3.input,
                *rules.phrasectm_figure4.input,
                *rules.phrasectm_table2.input,
                *rules.phrasectm_links.input,
                *rules.phrasectm_stage_two.input,
                *rules.phrasectm_plus.input,
            ],
        ),
