# Effects of metadata, on planted text and on one real corpus. See docs/effects.md.


rule recover_planted_effects:
    output:
        scores="results/<run>/effects/planted.json",
    log:
        "results/<run>/logs/recover_planted_effects.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "effects",
            replicates=SETTINGS.effects.replicates,
            documents=SETTINGS.effects.documents,
            with_topica=find_spec("topica") is not None,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce effects.recover_effects {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_planted_effects:
    input:
        scores="results/<run>/effects/planted.json",
    output:
        table=table_files("results/<run>/tables/effects_planted"),
    log:
        "results/<run>/logs/tabulate_planted_effects.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("effects_tables"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce effects_tables.tabulate_effects {params.step:q} {params.files:q} {threads} {log:q}"


rule count_false_findings:
    input:
        corpus=f"results/<run>/corpora/phrases/{SETTINGS.effects.corpus}.jsonl",
    output:
        scores="results/<run>/effects/chance.json",
    log:
        "results/<run>/logs/count_false_findings.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("effects_chance", trials=SETTINGS.effects.trials, documents=SETTINGS.effects.documents),
        files=named_files,
    shell:
        "python -m topicweft.reproduce effects_chance.count_findings {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_false_findings:
    input:
        scores="results/<run>/effects/chance.json",
    output:
        table=table_files("results/<run>/tables/effects_chance"),
    log:
        "results/<run>/logs/tabulate_false_findings.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("effects_tables"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce effects_tables.tabulate_findings {params.step:q} {params.files:q} {threads} {log:q}"


rule compare_sentiments:
    input:
        checksums="results/<run>/checksums/imdb.json",
    output:
        table=table_files("results/<run>/tables/effects_imdb"),
        figure=figure_files("results/<run>/figures/effects_imdb"),
    log:
        "results/<run>/logs/compare_sentiments.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("effects_tables"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce effects_tables.compare_sentiments {params.step:q} {params.files:q} {threads} {log:q}"


rule effects:
    """effects of metadata"""
    input:
        rules.tabulate_planted_effects.output if SETTINGS.effects.replicates else [],
        rules.tabulate_false_findings.output if SETTINGS.effects.trials else [],
        rules.compare_sentiments.output if "imdb" in STRTM.corpora else [],
