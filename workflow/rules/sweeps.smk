# Vary one setting of one model. See docs/extending.md.

SWEEPS = SETTINGS.sweeps


rule fit_phrase_sweep_point:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        encoded="results/<run>/phrases/{corpus}.npz",
        groups="results/<run>/phrasectm/{corpus}/groups.json",
    output:
        scores="results/<run>/sweeps/{sweep}/{corpus}/{point}.json",
    log:
        "results/<run>/logs/fit_phrase_sweep_point/{sweep}/{corpus}/{point}.log",
    wildcard_constraints:
        sweep=one_of(name for name, sweep in SWEEPS.items() if sweep.family == "phrases"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step(
            "sweeps.fits",
            method=lambda wildcards: SWEEPS[wildcards.sweep].method,
            settings=settings_of_point,
            seeds=lambda wildcards: SWEEPS[wildcards.sweep].seeds,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce sweeps.fits.fit_phrases {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_structure_sweep_point:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        scores="results/<run>/sweeps/{sweep}/{corpus}/{point}.json",
    log:
        "results/<run>/logs/fit_structure_sweep_point/{sweep}/{corpus}/{point}.log",
    wildcard_constraints:
        sweep=one_of(name for name, sweep in SWEEPS.items() if sweep.family == "structure"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step(
            "sweeps.fits",
            methods=["strtm-plus"],
            method=lambda wildcards: SWEEPS[wildcards.sweep].method,
            settings=settings_of_point,
            seeds=lambda wildcards: SWEEPS[wildcards.sweep].seeds,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce sweeps.fits.fit_structure {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_sweep:
    input:
        scores=points_of_sweep,
    output:
        table=table_files("results/<run>/tables/sweep_{sweep}"),
    log:
        "results/<run>/logs/tabulate_sweep/{sweep}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("sweeps.tables", sweep=lambda wildcards: SWEEPS[wildcards.sweep]),
        files=named_files,
    shell:
        "python -m topicweft.reproduce sweeps.tables.tabulate_sweep {params.step:q} {params.files:q} {threads} {log:q}"


rule draw_sweep:
    input:
        table="results/<run>/tables/sweep_{sweep}.csv",
    output:
        figure=figure_files("results/<run>/figures/sweep_{sweep}"),
    log:
        "results/<run>/logs/draw_sweep/{sweep}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("sweeps.tables", sweep=lambda wildcards: SWEEPS[wildcards.sweep]),
        files=named_files,
    shell:
        "python -m topicweft.reproduce sweeps.tables.draw_sweep {params.step:q} {params.files:q} {threads} {log:q}"


rule sweeps:
    """a table and a plot for each sweep of the config"""
    input:
        expand([*rules.tabulate_sweep.output, *rules.draw_sweep.output], sweep=SWEEPS),
