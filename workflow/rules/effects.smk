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
        rules.compare_sentiments.output if "imdb" in STRTM.corpora else [],
