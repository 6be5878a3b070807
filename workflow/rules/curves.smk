# Learning curves of the sentence labeller and its baselines. See docs/labelling-curves.md.

import yaml

CURVES = STRTM.curves
SEED_WORDS = yaml.safe_load((ROOT / "config" / "seed_words.yaml").read_text(encoding="utf-8"))
CURVE_CORPORA = STRTM_LABELLED | MORE_CURVE_FACTS
CURVE_ENCODER = CURVES.usable_encoder()
CURVE_MODELS = ["baselines", "plain", "vectors"] if CURVE_ENCODER else ["baselines", "plain"]


rule encode_sentences:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        vectors="results/<run>/strtm/{corpus}/curves/vectors.npy",
    log:
        "results/<run>/logs/encode_sentences/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "strtm.curves.vectors",
            encoder=CURVE_ENCODER,
            fitted_documents=CURVES.fitted_documents,
            labelled_sentences=CURVES.labelled_sentences,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.curves.vectors.encode {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_curve_baselines:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        vectors=["results/<run>/strtm/{corpus}/curves/vectors.npy"] if CURVE_ENCODER else [],
    output:
        fits="results/<run>/strtm/{corpus}/curves/baselines.json",
    log:
        "results/<run>/logs/fit_curve_baselines/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step("strtm.curves.baselines", design=CURVES.design()),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.curves.baselines.fit_baselines {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_curves:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        fits="results/<run>/strtm/{corpus}/curves/plain.json",
    log:
        "results/<run>/logs/fit_curves/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step(
            "strtm.curves.fits",
            name=wildcard("corpus"),
            seed_words=lambda wildcards: SEED_WORDS.get(wildcards.corpus, {}),
            own_seed_words=lambda wildcards: CURVES.seed_words.get(wildcards.corpus),
            design=CURVES.design(),
            picks=CURVES.picks,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.curves.fits.fit_plain {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_curves_with_vectors:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        vectors="results/<run>/strtm/{corpus}/curves/vectors.npy",
    output:
        fits="results/<run>/strtm/{corpus}/curves/vectors.json",
    log:
        "results/<run>/logs/fit_curves_with_vectors/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2500,
    params:
        step=step(
            "strtm.curves.fits",
            name=wildcard("corpus"),
            seed_words=lambda wildcards: SEED_WORDS.get(wildcards.corpus, {}),
            own_seed_words=lambda wildcards: CURVES.seed_words.get(wildcards.corpus),
            design=CURVES.design(),
            encoder=CURVE_ENCODER,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.curves.fits.fit_with_vectors {params.step:q} {params.files:q} {threads} {log:q}"


rule tabulate_curves:
    input:
        fits=expand("results/<run>/strtm/{corpus}/curves/{model}.json", corpus=CURVE_CORPORA, model=CURVE_MODELS),
    output:
        summary=table_files("results/<run>/tables/strtm_curves_summary"),
        curves=table_files("results/<run>/tables/strtm_curves"),
        label_sets=table_files("results/<run>/tables/strtm_curves_label_sets"),
        steering=table_files("results/<run>/tables/strtm_curves_steering"),
        picking=table_files("results/<run>/tables/strtm_curves_picking"),
    log:
        "results/<run>/logs/tabulate_curves.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.curves.tables", design=CURVES.design(), encoder=CURVES.encoder),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.curves.tables.tabulate_curves {params.step:q} {params.files:q} {threads} {log:q}"


rule draw_curves:
    input:
        table="results/<run>/tables/strtm_curves.csv",
    output:
        figure=figure_files("results/<run>/figures/strtm_curves"),
    log:
        "results/<run>/logs/draw_curves.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.curves.figure", corpora=CURVE_CORPORA),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.curves.figure.draw_curves {params.step:q} {params.files:q} {threads} {log:q}"


rule strtm_curves:
    input:
        [*rules.tabulate_curves.output, *rules.draw_curves.output] if CURVE_CORPORA else [],
