# Effects of metadata, on planted text and on one real corpus. See docs/effects.md.


use rule job from base as recover_planted_effects with:
    output:
        scores="results/<run>/effects/planted.json",
    log:
        "results/<run>/logs/recover_planted_effects.log",
    params:
        step=step(
            "effects.recover_effects",
            replicates=SETTINGS.effects.replicates,
            documents=SETTINGS.effects.documents,
            with_topica=find_spec("topica") is not None,
        ),


use rule job from base as tabulate_planted_effects with:
    input:
        scores="results/<run>/effects/planted.json",
    output:
        table=table_files("results/<run>/tables/effects_planted"),
    log:
        "results/<run>/logs/tabulate_planted_effects.log",
    params:
        step=step("effects_tables.tabulate_effects"),


use rule job from base as count_false_findings with:
    input:
        corpus=f"results/<run>/corpora/phrases/{SETTINGS.effects.corpus}.jsonl",
    output:
        scores="results/<run>/effects/chance.json",
    log:
        "results/<run>/logs/count_false_findings.log",
    params:
        step=step("effects_chance.count_findings", trials=SETTINGS.effects.trials, documents=SETTINGS.effects.documents),


use rule job from base as tabulate_false_findings with:
    input:
        scores="results/<run>/effects/chance.json",
    output:
        table=table_files("results/<run>/tables/effects_chance"),
    log:
        "results/<run>/logs/tabulate_false_findings.log",
    params:
        step=step("effects_tables.tabulate_findings"),


use rule job from base as compare_sentiments with:
    input:
        checksums="results/<run>/checksums/imdb.json",
    output:
        table=table_files("results/<run>/tables/effects_imdb"),
        figure=figure_files("results/<run>/figures/effects_imdb"),
    log:
        "results/<run>/logs/compare_sentiments.log",
    params:
        step=step("effects_tables.compare_sentiments"),


rule effects:
    """effects of metadata"""
    input:
        rules.tabulate_planted_effects.output if SETTINGS.effects.replicates else [],
        rules.tabulate_false_findings.output if SETTINGS.effects.trials else [],
        rules.compare_sentiments.output if "imdb" in STRTM.corpora else [],
