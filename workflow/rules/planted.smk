# Why claims fail: each paper's experiment on text from its own model. See docs/claims.md.

import yaml

PLANTED = SETTINGS.planted_claims
PLANTED_PAPERS = [paper for paper in ("strtm", "phrasectm") if PLANTED.step_names(paper)]
# As params, since an input under ROOT would refit these whenever the checkout moved.
PRINTED = {
    paper: yaml.safe_load((ROOT / f"config/papers/{paper}.yaml").read_bytes()) for paper in ("strtm", "phrasectm")
}


rule plant_structure:
    output:
        fits="results/<run>/planted/strtm/{step}/annotation/all.json",
        annotated="results/<run>/planted/strtm/{step}/annotation/all.jsonl",
        order_fits="results/<run>/planted/strtm/{step}/ordering/all.json",
        ordered="results/<run>/planted/strtm/{step}/ordering/all.jsonl",
    log:
        "results/<run>/logs/plant_structure/{step}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step(
            "planted.structure",
            methods=SUPERVISION,
            shape=PRINTED["strtm"]["table1"]["Ads"],
            subject_share=lambda wildcards: PLANTED.subject_shares[int(wildcards.step)],
            scale=PLANTED.scale,
            seeds=PLANTED.seeds,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce planted.structure.run_step {params.step:q} {params.files:q} {threads} {log:q}"


rule plant_phrases:
    output:
        scores="results/<run>/planted/phrasectm/{step}/scores.json",
    log:
        "results/<run>/logs/plant_phrases/{step}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step(
            "planted.phrases",
            methods=["phrasectm", "phraselda", "tng", "lda", "ctm"],
            printed={name: PRINTED["phrasectm"][name] for name in ("table1", "figure3")},
            phrases=lambda wildcards: PLANTED.phrase_steps[int(wildcards.step)].phrases,
            links=lambda wildcards: PLANTED.phrase_steps[int(wildcards.step)].links,
            scale=PLANTED.scale,
            seeds=PLANTED.seeds,
            tng_grid=PHRASECTM.tng_grid,
            tng_words=PHRASECTM.tng.words,
            most_fits=SETTINGS.tuning_fits,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce planted.phrases.run_step {params.step:q} {params.files:q} {threads} {log:q}"


rule judge_planted_claims:
    input:
        listed=f"{ROOT}/config/papers/{{paper}}_claims.yaml",
        printed=f"{ROOT}/config/papers/{{paper}}.yaml",
        results=lambda wildcards: expand(
            (rules.plant_structure if wildcards.paper == "strtm" else rules.plant_phrases).output,
            step=range(len(PLANTED.step_names(wildcards.paper))),
        ),
    output:
        verdicts=table_files("results/<run>/tables/planted_claims_{paper}"),
        scores=table_files("results/<run>/tables/planted_scores_{paper}"),
    log:
        "results/<run>/logs/judge_planted_claims/{paper}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "planted.verdicts",
            paper=wildcard("paper"),
            steps=lambda wildcards: PLANTED.step_names(wildcards.paper),
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce planted.verdicts.judge_steps {params.step:q} {params.files:q} {threads} {log:q}"


rule draw_planted_claims:
    input:
        verdicts="results/<run>/tables/planted_claims_{paper}.csv",
        scores="results/<run>/tables/planted_scores_{paper}.csv",
    output:
        figure=figure_files("results/<run>/figures/planted_claims_{paper}"),
    log:
        "results/<run>/logs/draw_planted_claims/{paper}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("planted.verdicts", paper=wildcard("paper")),
        files=named_files,
    shell:
        "python -m topicweft.reproduce planted.verdicts.draw_steps {params.step:q} {params.files:q} {threads} {log:q}"


rule planted_claims:
    """where each claim stops holding, on planted text"""
    input:
        expand([*rules.judge_planted_claims.output, *rules.draw_planted_claims.output], paper=PLANTED_PAPERS),
