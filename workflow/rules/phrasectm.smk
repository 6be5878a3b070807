# The PhraseCTM paper. First mine each corpus's phrases, and encode it with their link scores.
# The rules that lead to TNG's fit have priority, or that long job would run alone at the end.


use rule job from base as mine_phrases with:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
    output:
        phrases="results/<run>/phrases/{corpus}.tsv",
    log:
        "results/<run>/logs/mine_phrases/{corpus}.log",
    priority: 1
    resources:
        mem_mb=2000,
    params:
        step=step(
            "phrasectm.phrases.mine_phrases",
            text=SETTINGS.phrases.text,
            mining=SETTINGS.phrases.mining,
            program=program_identity(SETTINGS.phrases.mining),
        ),


use rule job from base as link_phrases with:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        phrases="results/<run>/phrases/{corpus}.tsv",
    output:
        encoded="results/<run>/phrases/{corpus}.npz",
        links="results/<run>/phrases/{corpus}.links.csv",
    log:
        "results/<run>/logs/link_phrases/{corpus}.log",
    priority: 1
    resources:
        mem_mb=1500,
    params:
        step=step("phrasectm.phrases.link_phrases", text=SETTINGS.phrases.text, filters=SETTINGS.phrases.filters),


# Fit the phrase models, and compare their topics: Table 1 and Figure 3.


ruleorder: fit_phrasectm > fit_phrase_baseline > fit_phrase_model


use rule job from base as tabulate_phrase_corpora with:
    input:
        encoded=expand("results/<run>/phrases/{corpus}.npz", corpus=PHRASECTM.corpora),
        paper=f"{ROOT}/config/papers/phrasectm.yaml",
    output:
        table=table_files("results/<run>/tables/phrasectm_table1_corpora"),
    log:
        "results/<run>/logs/tabulate_phrase_corpora.log",
    params:
        step=step("phrasectm.tables.tabulate_corpora", facts=PHRASE_FACTS),


use rule job from base as tune_tng with:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        tuned="results/<run>/phrasectm/{corpus}/tng_priors.json",
    log:
        "results/<run>/logs/tune_tng/{corpus}.log",
    priority: 1
    resources:
        mem_mb=1500,
    params:
        step=step(
            "phrasectm.tng_priors.tune_tng",
            settings=lambda wildcards: variant_settings(PHRASECTM, "tng", wildcards.corpus, PHRASECTM.seeds[0]),
            min_support=SETTINGS.phrases.text.min_support,
            grid=PHRASECTM.tng_grid,
            words=PHRASECTM.tng.words,
            most_fits=SETTINGS.tuning_fits,
        ),


use rule job from base as tabulate_tng_priors with:
    input:
        tuned=expand("results/<run>/phrasectm/{corpus}/tng_priors.json", corpus=PHRASECTM.corpora),
    output:
        table=table_files("results/<run>/tables/phrasectm_tng_priors"),
    log:
        "results/<run>/logs/tabulate_tng_priors.log",
    params:
        step=step("phrasectm.tables.tabulate_tng_priors"),


use rule job from base as fit_phrase_model with:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        tuned=tng_priors,
    output:
        summary="results/<run>/phrasectm/{corpus}/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_phrase_model/{corpus}/{model}/seed{seed}.log",
    priority: 1
    resources:
        mem_mb=2000,
    params:
        step=phrase_fit_step(variant_settings),


use rule job from base as fit_phrase_baseline with:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
    output:
        summary="results/<run>/phrasectm/{corpus}/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_phrase_baseline/{corpus}/{model}/seed{seed}.log",
    wildcard_constraints:
        model="|".join(OTHER_BASELINES),
    resources:
        mem_mb=2000,
    params:
        step=BASELINE_STEP,


# Our PhraseCTM at the first seed also runs stage two, and is kept as a model file.
use rule job from base as fit_phrasectm with:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        tuned=tng_priors,
    output:
        summary=f"results/<run>/phrasectm/{{corpus}}/phrasectm/seed{PHRASECTM.seeds[0]}.json",
        model_file="results/<run>/phrasectm/{corpus}/phrasectm.model",
    log:
        "results/<run>/logs/fit_phrasectm/{corpus}.log",
    resources:
        mem_mb=2000,
    params:
        step=phrase_fit_step(variant_settings),


use rule job from base as tabulate_top_phrases with:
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
    params:
        step=step("phrasectm.tables.tabulate_top_phrases", facts=own_phrase_facts),


use rule job from base as score_phrase_models with:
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
    resources:
        mem_mb=1500,
    params:
        step=step("phrasectm.scoring.score_fits", corpora=PHRASECTM.corpora),


# The second reference: fit half of the corpus, and score in the other half.


ruleorder: fit_baseline_to_half > fit_phrase_model_to_half


use rule job from base as fit_phrase_model_to_half with:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
        tuned=tng_priors,
    output:
        summary="results/<run>/phrasectm/{corpus}/half/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_phrase_model_to_half/{corpus}/{model}/seed{seed}.log",
    resources:
        mem_mb=2000,
    params:
        step=phrase_fit_step(half_settings),


use rule job from base as fit_baseline_to_half with:
    input:
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        summary="results/<run>/phrasectm/{corpus}/half/{model}/seed{seed}.json",
    log:
        "results/<run>/logs/fit_baseline_to_half/{corpus}/{model}/seed{seed}.log",
    wildcard_constraints:
        model="|".join(OTHER_BASELINES),
    resources:
        mem_mb=2000,
    params:
        step=BASELINE_STEP,


use rule job from base as score_in_other_half with:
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
    params:
        step=step("phrasectm.scoring.score_halves"),


use rule job from base as tabulate_npmi with:
    input:
        scores="results/<run>/phrasectm/npmi.json",
        halves=expand("results/<run>/phrasectm/{corpus}/half/npmi.json", corpus=HALVED),
        paper=f"{ROOT}/config/papers/phrasectm.yaml",
    output:
        table=table_files("results/<run>/tables/phrasectm_figure3_npmi"),
    log:
        "results/<run>/logs/tabulate_npmi.log",
    params:
        step=step("phrasectm.tables.tabulate_npmi", facts=PHRASE_FACTS, reference=SETTINGS.data.reference),


use rule job from base as plot_npmi with:
    input:
        table="results/<run>/tables/phrasectm_figure3_npmi.csv",
    output:
        figure=figure_files("results/<run>/figures/phrasectm_figure3_npmi"),
    log:
        "results/<run>/logs/plot_npmi.log",
    params:
        step=step("figures.draw_npmi", facts=PHRASE_FACTS, reference=SETTINGS.data.reference),


# The topic graph, and whether its edges can be trusted: Figure 4 and stage two.


use rule job from base as draw_topic_graph with:
    input:
        summary=f"results/<run>/phrasectm/{{corpus}}/phrasectm/seed{PHRASECTM.seeds[0]}.json",
    output:
        figure=figure_files("results/<run>/figures/phrasectm_figure4_graph_{corpus}"),
        graphml="results/<run>/figures/phrasectm_figure4_graph_{corpus}.graphml",
    log:
        "results/<run>/logs/draw_topic_graph/{corpus}.log",
    params:
        step=step("figures.draw_correlations", facts=own_phrase_facts),


use rule job from base as recover_planted_correlations with:
    output:
        scores="results/<run>/phrasectm/planted.json",
    log:
        "results/<run>/logs/recover_planted_correlations.log",
    params:
        step=step("phrasectm.stage_two.recover_planted", **PHRASECTM.planted.model_dump()),


use rule job from base as tabulate_planted_correlations with:
    input:
        scores="results/<run>/phrasectm/planted.json",
    output:
        table=table_files("results/<run>/tables/phrasectm_stage_two_planted"),
    log:
        "results/<run>/logs/tabulate_planted_correlations.log",
    params:
        step=step("phrasectm.tables.tabulate_planted"),


use rule job from base as group_phrase_documents with:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
    output:
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    log:
        "results/<run>/logs/group_phrase_documents/{corpus}.log",
    priority: 1
    resources:
        mem_mb=2000,
    params:
        step=step("datasets.building.group_documents"),


use rule job from base as compare_halves with:
    input:
        model_file="results/<run>/phrasectm/{corpus}/phrasectm.model",
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        scores="results/<run>/phrasectm/{corpus}/halves.json",
    log:
        "results/<run>/logs/compare_halves/{corpus}.log",
    resources:
        mem_mb=1500,
    params:
        step=step("phrasectm.stage_two.compare_halves", corpus_name=wildcard("corpus")),


use rule job from base as tabulate_edge_recurrence with:
    input:
        scores=expand("results/<run>/phrasectm/{corpus}/halves.json", corpus=PHRASECTM.corpora),
    output:
        table=table_files("results/<run>/tables/phrasectm_stage_two_recurrence"),
    log:
        "results/<run>/logs/tabulate_edge_recurrence.log",
    params:
        step=step("phrasectm.tables.tabulate_recurrence", facts=PHRASE_FACTS),


# The sweep of kappa and the link threshold.


use rule job from base as sweep_links with:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        scores="results/<run>/phrasectm/{corpus}/sweep{seed}.json",
    log:
        "results/<run>/logs/sweep_links/{corpus}/seed{seed}.log",
    resources:
        mem_mb=2000,
    params:
        step=step(
            "phrasectm.sweep.sweep_links",
            corpus_name=wildcard("corpus"),
            points=lambda wildcards: sweep_settings(PHRASECTM, wildcards.corpus, int(wildcards.seed)),
            documents=PHRASECTM.sweep.documents,
        ),


use rule job from base as tabulate_link_sweep with:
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
    params:
        step=step("phrasectm.tables.tabulate_link_sweep", facts=SWEEP_FACTS),


# The labelling study: its page, and Table 2 from the logs of the people who took part.


use rule job from base as build_labelling_page with:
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
    params:
        step=step("phrasectm.study.build_page", target=PHRASECTM.study_target),


use rule job from base as tabulate_labelling_times with:
    input:
        logs=STUDY_LOGS,
        paper=f"{ROOT}/config/papers/phrasectm.yaml",
    output:
        table=table_files("results/<run>/tables/phrasectm_table2_labelling"),
    log:
        "results/<run>/logs/tabulate_labelling_times.log",
    params:
        step=step("phrasectm.study.labelling_table"),


# A target for each table and figure.


rule phrasectm_table1:
    input:
        table_files("results/<run>/tables/phrasectm_table1_corpora"),


rule phrasectm_topics:
    input:
        [table_files(f"results/<run>/tables/phrasectm_topics_{name}") for name in PHRASECTM.corpora],


rule phrasectm_figure3:
    input:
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
