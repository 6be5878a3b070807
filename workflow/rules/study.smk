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
