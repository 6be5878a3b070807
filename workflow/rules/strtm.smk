# The strTM paper's tables and figures, from the saved scores.

STRTM_GRIDS = {
    "2": "strtm_table2_transitions",
    "3": "strtm_table3_annotation",
    "4": "strtm_table4_annotation",
    "5": "strtm_table5_fitness",
}


rule tabulate_strtm_statistics:
    input:
        plans=expand("results/<run>/strtm/{corpus}/plan.json", corpus=STRTM_CORPORA),
        paper=f"{ROOT}/config/papers/strtm.yaml",
    output:
        table=table_files("results/<run>/tables/strtm_table1_statistics"),
    log:
        "results/<run>/logs/tabulate_strtm_statistics.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.tables", corpora=STRTM_CORPORA),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.tables.tabulate_statistics {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_strtm_tuning:
    input:
        tuned=expand("results/<run>/strtm/{corpus}/tuning/{model}.json", corpus=STRTM_CORPORA, model=TUNED_METHODS),
    output:
        table=table_files("results/<run>/tables/strtm_tuning"),
    log:
        "results/<run>/logs/tabulate_strtm_tuning.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.tables"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.tables.tabulate_tuning {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_transitions:
    input:
        fits=expand("results/<run>/strtm/{corpus}/annotation/{model}.json", corpus=STRTM_LABELLED, model=ANNOTATORS),
        paper=f"{ROOT}/config/papers/strtm.yaml",
    output:
        table=table_files("results/<run>/tables/strtm_table2_transitions"),
    log:
        "results/<run>/logs/tabulate_transitions.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.tables", corpora=STRTM_LABELLED),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.tables.tabulate_transitions {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_annotation:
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
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "strtm.tables",
            corpora=lambda wildcards: annotated_in(wildcards.number),
            number=wildcard("number"),
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.tables.tabulate_annotation {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_fitness:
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
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.tables", corpora=STRTM_LABELLED),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.tables.tabulate_fitness {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_ordering:
    input:
        fits=expand("results/<run>/strtm/{corpus}/ordering/{model}.json", corpus=STRTM_CORPORA, model=ORDERERS),
        documents=expand("results/<run>/strtm/{corpus}/ordering/{model}.jsonl", corpus=STRTM_CORPORA, model=ORDERERS),
        paper=f"{ROOT}/config/papers/strtm.yaml",
    output:
        table=table_files("results/<run>/tables/strtm_figure3_ordering"),
        histograms=table_files("results/<run>/tables/strtm_figure3_histograms"),
    log:
        "results/<run>/logs/tabulate_ordering.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.tables", corpora=STRTM_CORPORA),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.tables.tabulate_ordering {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_reorderings:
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
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.tables", corpora=STRTM_CORPORA, seed=STRTM.seeds[0]),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.tables.tabulate_reorderings {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_ablations:
    input:
        ablated=expand("results/<run>/strtm/{corpus}/ablation/{model}.json", corpus=STRTM_CORPORA, model="strtm-plus"),
    output:
        table=table_files("results/<run>/tables/strtm_ablations"),
    log:
        "results/<run>/logs/tabulate_ablations.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.tables", corpora=STRTM_CORPORA),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.tables.tabulate_ablations {params.step:q} {params.files:q} {threads} {log:q}"


rule draw_transition_graph:
    input:
        graph="results/<run>/strtm/{corpus}/graph/{model}.json",
    output:
        figure=figure_files("results/<run>/figures/strtm_figure2_{corpus}.{model}"),
    log:
        "results/<run>/logs/draw_transition_graph/{corpus}/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "figures",
            model=wildcard("model"),
            facts=lambda wildcards: STRTM_CORPORA[wildcards.corpus],
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce figures.draw_transitions {params.step:q} {params.files:q} {threads} {log:q}"


rule cut_strtm_table:
    input:
        grid=lambda wildcards: f"results/<run>/tables/{STRTM_GRIDS[wildcards.number]}.csv",
    output:
        table=table_files("results/<run>/tables/paper_strtm_table{number}.{corpus}"),
    log:
        "results/<run>/logs/cut_strtm_table/{number}.{corpus}.log",
    wildcard_constraints:
        number="[2-5]",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "paper_tables",
            corpus=wildcard("corpus"),
            facts=lambda wildcards: STRTM_CORPORA[wildcards.corpus],
            number=wildcard("number"),
            outside=list(STRTM.outside),
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce paper_tables.cut_structure_table {params.step:q} {params.files:q} {threads} {log:q}"


rule draw_paper_tau_histograms:
    input:
        table="results/<run>/tables/strtm_figure3_ordering.csv",
        histograms="results/<run>/tables/strtm_figure3_histograms.csv",
    output:
        figure=figure_files("results/<run>/figures/paper_strtm_figure3"),
    log:
        "results/<run>/logs/draw_paper_tau_histograms.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("figures", corpora=STRTM_CORPORA, models=["lperm", "htmm", "strtm"]),
        files=named_files,
    shell:
        "python -m topicweft.reproduce figures.draw_tau_histograms {params.step:q} {params.files:q} {threads} {log:q}"


rule draw_tau_histograms:
    input:
        table="results/<run>/tables/strtm_figure3_ordering.csv",
        histograms="results/<run>/tables/strtm_figure3_histograms.csv",
    output:
        figure=figure_files("results/<run>/figures/strtm_figure3_ordering"),
    log:
        "results/<run>/logs/draw_tau_histograms.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("figures", corpora=STRTM_CORPORA),
        files=named_files,
    shell:
        "python -m topicweft.reproduce figures.draw_tau_histograms {params.step:q} {params.files:q} {threads} {log:q}"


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
        [table_files(f"results/<run>/tables/paper_strtm_table2.{name}") for name in STRTM_LABELLED],


rule strtm_table3:
    input:
        table_files("results/<run>/tables/strtm_table3_annotation") if annotated_in(3) else [],
        [table_files(f"results/<run>/tables/paper_strtm_table3.{name}") for name in annotated_in(3)],


rule strtm_table4:
    input:
        table_files("results/<run>/tables/strtm_table4_annotation") if annotated_in(4) else [],
        [table_files(f"results/<run>/tables/paper_strtm_table4.{name}") for name in annotated_in(4)],


rule strtm_table5:
    input:
        table_files("results/<run>/tables/strtm_table5_fitness") if STRTM_LABELLED else [],
        [table_files(f"results/<run>/tables/paper_strtm_table5.{name}") for name in STRTM_LABELLED],


rule strtm_figure3:
    input:
        table_files("results/<run>/tables/strtm_figure3_ordering") if STRTM_CORPORA else [],
        table_files("results/<run>/tables/strtm_figure3_histograms") if STRTM_CORPORA else [],
        figure_files("results/<run>/figures/strtm_figure3_ordering") if STRTM_CORPORA else [],
        figure_files("results/<run>/figures/paper_strtm_figure3") if STRTM_CORPORA else [],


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
