# How often a document lands in the topic of its subject. See docs/subjects.md.


use rule job from base as draw_subject_sample with:
    input:
        unpack(corpus_inputs("phrases")),
    output:
        corpus="results/<run>/subjects/{corpus}/sample.jsonl",
        vectors="results/<run>/subjects/{corpus}/vectors.npy",
    log:
        "results/<run>/logs/draw_subject_sample/{corpus}.log",
    params:
        step=step(
            "subjects.samples.draw_sample",
            recipe=recipe_of("phrases"),
            documents=SETTINGS.subjects.documents,
            encoder=SETTINGS.subjects.encoder,
            seed=SETTINGS.data.seed,
        ),


use rule job from base as find_subjects with:
    input:
        corpus="results/<run>/subjects/{corpus}/sample.jsonl",
        vectors="results/<run>/subjects/{corpus}/vectors.npy",
    output:
        found="results/<run>/subjects/{corpus}/{methods}.json",
    log:
        "results/<run>/logs/find_subjects/{corpus}.{methods}.log",
    wildcard_constraints:
        methods="|".join(SUBJECT_METHODS),
    resources:
        mem_mb=1500,
    params:
        step=subject_step,


use rule job from base as tabulate_subjects with:
    input:
        corpora=expand("results/<run>/subjects/{corpus}/sample.jsonl", corpus=SUBJECT_FACTS),
        vectors=expand("results/<run>/subjects/{corpus}/vectors.npy", corpus=SUBJECT_FACTS),
        found=expand("results/<run>/subjects/{corpus}/{methods}.json", corpus=SUBJECT_FACTS, methods=SUBJECT_METHODS),
    output:
        table=table_files("results/<run>/tables/subjects"),
        summary=table_files("results/<run>/tables/subjects_summary"),
    log:
        "results/<run>/logs/tabulate_subjects.log",
    params:
        step=step("subjects.tables.tabulate_subjects", titles=[facts.title for facts in SUBJECT_FACTS.values()]),


rule subjects:
    """how often a document lands in the topic of its subject"""
    input:
        rules.tabulate_subjects.output if SUBJECT_FACTS else [],
