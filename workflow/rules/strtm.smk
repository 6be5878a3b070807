# The strTM paper: prepare each corpus, then tune, fit and score each model on it.


use rule job from base as prepare_strtm_corpus with:
    input:
        source="results/<run>/corpora/structure/{corpus}.jsonl",
    output:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    log:
        "results/<run>/logs/prepare_strtm_corpus/{corpus}.log",
    params:
        step=step("strtm.corpus.prepare_corpus", n_topics=lambda wildcards: STRTM.n_topics.get(wildcards.corpus)),


use rule job from base as tune_structure_model with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        tuned="results/<run>/strtm/{corpus}/tuning/{model}.json",
    log:
        "results/<run>/logs/tune_structure_model/{corpus}/{model}.log",
    params:
        step=step(
            "strtm.fits.tune",
            method=wildcard("model"),
            fixed=strtm_fixed,
            grid=lambda wildcards: STRTM.grid_of(wildcards.model),
            most_fits=SETTINGS.tuning_fits,
            seed=STRTM.seeds[0],
        ),


use rule job from base as fit_transition_graph with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        tuned=if_tuned("results/<run>/strtm/{corpus}/tuning/{model}.json"),
    output:
        model="results/<run>/strtm/{corpus}/graph/{model}.model",
        graph="results/<run>/strtm/{corpus}/graph/{model}.json",
    log:
        "results/<run>/logs/fit_transition_graph/{corpus}/{model}.log",
    resources:
        mem_mb=1500,
    params:
        step=step("strtm.fits.fit_graph", method=wildcard("model"), fixed=strtm_fixed, seed=STRTM.seeds[0]),


use rule job from base as annotate_sentences with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        tuned=if_tuned("results/<run>/strtm/{corpus}/tuning/{model}.json"),
    output:
        fits="results/<run>/strtm/{corpus}/annotation/{model}.json",
        documents="results/<run>/strtm/{corpus}/annotation/{model}.jsonl",
    log:
        "results/<run>/logs/annotate_sentences/{corpus}/{model}.log",
    resources:
        mem_mb=1500,
    params:
        step=step(
            "strtm.annotation.annotate",
            method=wildcard("model"),
            fixed=strtm_fixed,
            seeds=STRTM.seeds,
            n_held_out=STRTM.fitness_documents,
        ),


use rule job from base as order_sentences with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        tuned=if_tuned("results/<run>/strtm/{corpus}/tuning/{model}.json"),
    output:
        fits="results/<run>/strtm/{corpus}/ordering/{model}.json",
        documents="results/<run>/strtm/{corpus}/ordering/{model}.jsonl",
    log:
        "results/<run>/logs/order_sentences/{corpus}/{model}.log",
    resources:
        mem_mb=1500,
    params:
        step=step("strtm.ordering.order", method=wildcard("model"), fixed=strtm_fixed, seeds=STRTM.seeds),


ruleorder: order_by_ridge > order_sentences


use rule job from base as order_by_ridge with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        fits="results/<run>/strtm/{corpus}/ordering/ridge.json",
        documents="results/<run>/strtm/{corpus}/ordering/ridge.jsonl",
    log:
        "results/<run>/logs/order_by_ridge/{corpus}.log",
    params:
        step=step("strtm.ridge.order_by_ridge", seeds=STRTM.seeds),


use rule job from base as ablate_structure_model with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        tuned=if_tuned("results/<run>/strtm/{corpus}/tuning/{model}.json"),
    output:
        fits="results/<run>/strtm/{corpus}/ablation/{model}.json",
    log:
        "results/<run>/logs/ablate_structure_model/{corpus}/{model}.log",
    resources:
        mem_mb=1500,
    params:
        step=step(
            "strtm.ablation.ablate",
            method=wildcard("model"),
            fixed=strtm_fixed,
            seeds=STRTM.seeds[: STRTM.ablation_seeds],
            labelled=lambda wildcards: wildcards.corpus in STRTM_LABELLED,
            most_documents=STRTM.ablation_documents,
        ),


# Tables and figures, from the saved scores.


use rule job from base as tabulate_strtm_statistics with:
    input:
        plans=expand("results/<run>/strtm/{corpus}/plan.json", corpus=STRTM_CORPORA),
        paper=f"{ROOT}/config/papers/strtm.yaml",
    output:
        table=table_files("results/<run>/tables/strtm_table1_statistics"),
    log:
        "results/<run>/logs/tabulate_strtm_statistics.log",
    params:
        step=step("strtm.tables.tabulate_statistics", corpora=STRTM_CORPORA),


use rule job from base as tabulate_strtm_tuning with:
    input:
        tuned=expand("results/<run>/strtm/{corpus}/tuning/{model}.json", corpus=STRTM_CORPORA, model=TUNED_METHODS),
    output:
        table=table_files("results/<run>/tables/strtm_tuning"),
    log:
        "results/<run>/logs/tabulate_strtm_tuning.log",
    params:
        step=step("strtm.tables.tabulate_tuning"),


use rule job from base as tabulate_transitions with:
    input:
        fits=expand("results/<run>/strtm/{corpus}/annotation/{model}.json", corpus=STRTM_LABELLED, model=ANNOTATORS),
        paper=f"{ROOT}/config/papers/strtm.yaml",
    output:
        table=table_files("results/<run>/tables/strtm_table2_transitions"),
    log:
        "results/<run>/logs/tabulate_transitions.log",
    params:
        step=step("strtm.tables.tabulate_transitions", corpora=STRTM_LABELLED),


use rule job from base as tabulate_annotation with:
    input:
        fits=lambda wildcards: expand(
            "results/<run>/strtm/{corpus}/annotation/{model}.json",
            corpus=annotated_in(wildcards.number),
            model=ANNOTATORS,
        ),
        paper=f"{ROOT}/config/papers/strtm.yaml",
    output:
        table=table_files("results/<run>/tables/strtm_table{number}_annotation"),
    log:
        "results/<run>/logs/tabulate_annotation/{number}.log",
    wildcard_constraints:
        number="[34]",
    params:
        step=step(
            "strtm.tables.tabulate_annotation",
            corpora=lambda wildcards: annotated_in(wildcards.number),
            number=wildcard("number"),
        ),


use rule job from base as tabulate_fitness with:
    input:
        fits=expand("results/<run>/strtm/{corpus}/annotation/{model}.json", corpus=STRTM_LABELLED, model=ANNOTATORS),
        documents=expand(
            "results/<run>/strtm/{corpus}/annotation/{model}.jsonl", corpus=STRTM_LABELLED, model=ANNOTATORS
        ),
        paper=f"{ROOT}/config/papers/strtm.yaml",
    output:
        table=table_files("results/<run>/tables/strtm_table5_fitness"),
    log:
        "results/<run>/logs/tabulate_fitness.log",
    params:
        step=step("strtm.tables.tabulate_fitness", corpora=STRTM_LABELLED),


use rule job from base as tabulate_ordering with:
    input:
        fits=expand("results/<run>/strtm/{corpus}/ordering/{model}.json", corpus=STRTM_CORPORA, model=ORDERERS),
        documents=expand("results/<run>/strtm/{corpus}/ordering/{model}.jsonl", corpus=STRTM_CORPORA, model=ORDERERS),
        paper=f"{ROOT}/config/papers/strtm.yaml",
    output:
        table=table_files("results/<run>/tables/strtm_figure3_ordering"),
        histograms=table_files("results/<run>/tables/strtm_figure3_histograms"),
    log:
        "results/<run>/logs/tabulate_ordering.log",
    params:
        step=step("strtm.tables.tabulate_ordering", corpora=STRTM_CORPORA),


use rule job from base as tabulate_reorderings with:
    input:
        prepared=expand("results/<run>/strtm/{corpus}/corpus.jsonl", corpus=STRTM_CORPORA),
        plans=expand("results/<run>/strtm/{corpus}/plan.json", corpus=STRTM_CORPORA),
        documents=expand(
            "results/<run>/strtm/{corpus}/ordering/{model}.jsonl", corpus=STRTM_CORPORA, model=GRAPH_METHODS
        ),
    output:
        table=table_files("results/<run>/tables/strtm_table6_reorderings"),
        # It quotes the corpora, so it lies apart from the tables that can be published.
        with_text=multiext("results/<run>/strtm/table6_with_text", ".csv", ".md", ".tex"),
    log:
        "results/<run>/logs/tabulate_reorderings.log",
    params:
        step=step("strtm.tables.tabulate_reorderings", corpora=STRTM_CORPORA, seed=STRTM.seeds[0]),


use rule job from base as tabulate_ablations with:
    input:
        ablated=expand("results/<run>/strtm/{corpus}/ablation/{model}.json", corpus=STRTM_CORPORA, model="strtm-plus"),
    output:
        table=table_files("results/<run>/tables/strtm_ablations"),
    log:
        "results/<run>/logs/tabulate_ablations.log",
    params:
        step=step("strtm.tables.tabulate_ablations", corpora=STRTM_CORPORA),


use rule job from base as draw_transition_graph with:
    input:
        graph="results/<run>/strtm/{corpus}/graph/{model}.json",
    output:
        figure=figure_files("results/<run>/figures/strtm_figure2_{corpus}.{model}"),
    log:
        "results/<run>/logs/draw_transition_graph/{corpus}/{model}.log",
    params:
        step=step(
            "figures.draw_transitions",
            model=wildcard("model"),
            facts=lambda wildcards: STRTM_CORPORA[wildcards.corpus],
        ),


use rule job from base as draw_tau_histograms with:
    input:
        table="results/<run>/tables/strtm_figure3_ordering.csv",
        histograms="results/<run>/tables/strtm_figure3_histograms.csv",
    output:
        figure=figure_files("results/<run>/figures/strtm_figure3_ordering"),
    log:
        "results/<run>/logs/draw_tau_histograms.log",
    params:
        step=step("figures.draw_tau_histograms", corpora=STRTM_CORPORA),


# A target for each table and figure. One that applies to none of the corpora is empty.


rule strtm_table1:
    input:
        table_files("results/<run>/tables/strtm_table1_statistics") if STRTM_CORPORA else [],


rule strtm_figure2:
    input:
        [
            figure_files(f"results/<run>/figures/strtm_figure2_{name}.{model}")
            for name in STRTM_CORPORA
            for model in GRAPH_METHODS
        ],


rule strtm_table2:
    input:
        table_files("results/<run>/tables/strtm_table2_transitions") if STRTM_LABELLED else [],


rule strtm_table3:
    input:
        table_files("results/<run>/tables/strtm_table3_annotation") if annotated_in(3) else [],


rule strtm_table4:
    input:
        table_files("results/<run>/tables/strtm_table4_annotation") if annotated_in(4) else [],


rule strtm_table5:
    input:
        table_files("results/<run>/tables/strtm_table5_fitness") if STRTM_LABELLED else [],


rule strtm_figure3:
    input:
        table_files("results/<run>/tables/strtm_figure3_ordering") if STRTM_CORPORA else [],
        table_files("results/<run>/tables/strtm_figure3_histograms") if STRTM_CORPORA else [],
        figure_files("results/<run>/figures/strtm_figure3_ordering") if STRTM_CORPORA else [],


rule strtm_table6:
    input:
        table_files("results/<run>/tables/strtm_table6_reorderings") if STRTM_CORPORA else [],
        multiext("results/<run>/strtm/table6_with_text", ".csv", ".md", ".tex") if STRTM_CORPORA else [],


rule strtm_tuning:
    input:
        table_files("results/<run>/tables/strtm_tuning") if STRTM_CORPORA and TUNED_METHODS else [],


rule strtm_ablations:
    input:
        table_files("results/<run>/tables/strtm_ablations") if STRTM_CORPORA else [],


rule strtm:
    """every table and figure of the strTM paper"""
    input:
        rules.strtm_table1.input,
        rules.strtm_figure2.input,
        rules.strtm_table2.input,
        rules.strtm_table3.input,
        rules.strtm_table4.input,
        rules.strtm_table5.input,
        rules.strtm_figure3.input,
        rules.strtm_table6.input,
        rules.strtm_tuning.input,
        rules.strtm_ablations.input,
        rules.strtm_curves.input,
