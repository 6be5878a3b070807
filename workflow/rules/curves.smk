# Learning curves of the sentence labeller and its baselines. See docs/labelling-curves.md.

import yaml

CURVES = STRTM.curves
SEED_WORDS = yaml.safe_load((ROOT / "config" / "seed_words.yaml").read_text(encoding="utf-8"))
CURVE_CORPORA = STRTM_LABELLED | MORE_CURVE_FACTS
CURVE_ENCODER = CURVES.usable_encoder()
CURVE_MODELS = ["baselines", "plain", "vectors"] if CURVE_ENCODER else ["baselines", "plain"]


use rule job from base as encode_sentences with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        vectors="results/<run>/strtm/{corpus}/curves/vectors.npy",
    log:
        "results/<run>/logs/encode_sentences/{corpus}.log",
    params:
        step=step(
            "strtm.curves.vectors.encode",
            encoder=CURVE_ENCODER,
            fitted_documents=CURVES.fitted_documents,
            labelled_sentences=CURVES.labelled_sentences,
        ),


use rule job from base as fit_curve_baselines with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        vectors=["results/<run>/strtm/{corpus}/curves/vectors.npy"] if CURVE_ENCODER else [],
    output:
        fits="results/<run>/strtm/{corpus}/curves/baselines.json",
    log:
        "results/<run>/logs/fit_curve_baselines/{corpus}.log",
    resources:
        mem_mb=2000,
    params:
        step=step("strtm.curves.baselines.fit_baselines", design=CURVES.design()),


use rule job from base as fit_curves with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        fits="results/<run>/strtm/{corpus}/curves/plain.json",
    log:
        "results/<run>/logs/fit_curves/{corpus}.log",
    resources:
        mem_mb=1500,
    params:
        step=step(
            "strtm.curves.fits.fit_plain",
            name=wildcard("corpus"),
            seed_words=lambda wildcards: SEED_WORDS.get(wildcards.corpus, {}),
            own_seed_words=lambda wildcards: CURVES.seed_words.get(wildcards.corpus),
            design=CURVES.design(),
            picks=CURVES.picks,
        ),


use rule job from base as fit_curves_with_vectors with:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        vectors="results/<run>/strtm/{corpus}/curves/vectors.npy",
    output:
        fits="results/<run>/strtm/{corpus}/curves/vectors.json",
    log:
        "results/<run>/logs/fit_curves_with_vectors/{corpus}.log",
    resources:
        mem_mb=2500,
    params:
        step=step(
            "strtm.curves.fits.fit_with_vectors",
            name=wildcard("corpus"),
            seed_words=lambda wildcards: SEED_WORDS.get(wildcards.corpus, {}),
            own_seed_words=lambda wildcards: CURVES.seed_words.get(wildcards.corpus),
            design=CURVES.design(),
            encoder=CURVE_ENCODER,
        ),


use rule job from base as tabulate_curves with:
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
    params:
        step=step("strtm.curves.tables.tabulate_curves", design=CURVES.design(), encoder=CURVES.encoder),


use rule job from base as draw_curves with:
    input:
        table="results/<run>/tables/strtm_curves.csv",
    output:
        figure=figure_files("results/<run>/figures/strtm_curves"),
    log:
        "results/<run>/logs/draw_curves.log",
    params:
        step=step("strtm.curves.figure.draw_curves", corpora=CURVE_CORPORA),


rule strtm_curves:
    input:
        [*rules.tabulate_curves.output, *rules.draw_curves.output] if CURVE_CORPORA else [],
