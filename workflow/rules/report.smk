# What a run ends with: the verdicts, the analyses of your own corpora, its record and page, and its published copy.


report: "../report/workflow.rst"


use rule job from base as judge_claims with:
    input:
        listed=[f"{ROOT}/config/papers/{paper}_claims.yaml" for paper in JUDGED],
        printed=[f"{ROOT}/config/papers/{paper}.yaml" for paper in JUDGED],
        annotation_fits=expand(
            "results/<run>/strtm/{corpus}/annotation/{model}.json", corpus=STRTM_LABELLED, model=ANNOTATORS
        ),
        annotated=expand(
            "results/<run>/strtm/{corpus}/annotation/{model}.jsonl", corpus=STRTM_LABELLED, model=ANNOTATORS
        ),
        ordered=expand("results/<run>/strtm/{corpus}/ordering/{model}.jsonl", corpus=STRTM_CORPORA, model=ORDERERS),
        phrase_scores=branch(
            "phrasectm" in JUDGED,
            then=[
                "results/<run>/tables/phrasectm_table1_corpora.csv",
                "results/<run>/phrasectm/npmi.json",
                "results/<run>/phrasectm/npmi_by_topic.csv",
                "results/<run>/phrasectm/planted.json",
            ],
        ),
        halves=expand("results/<run>/phrasectm/{corpus}/halves.json", corpus=PHRASECTM.corpora),
        own_halves=expand("results/<run>/phrasectm/{corpus}/half/npmi_by_topic.csv", corpus=HALVED),
        study_logs=STUDY_LOGS,
    output:
        claims=table_files("results/<run>/tables/claims"),
        improvements=table_files("results/<run>/tables/improvements"),
        comparisons=table_files("results/<run>/tables/claims_comparisons"),
        summaries=[
            table_files(f"results/<run>/tables/{kind}_summary_{paper}")
            for kind in ("claims", "improvements")
            for paper in JUDGED
        ],
    log:
        "results/<run>/logs/judge_claims.log",
    params:
        step=step("claims.tables.judge_claims", corpora=JUDGED),


rule claims:
    """the verdicts on the papers' claims"""
    input:
        rules.judge_claims.output if JUDGED else [],


use rule job from base as fit_own_corpus with:
    input:
        checksums="results/<run>/checksums/own/{corpus}.json",
    output:
        model="results/<run>/analysis/{corpus}/unedited/{family}.model",
    log:
        "results/<run>/logs/fit_own_corpus/{corpus}.{family}.log",
    wildcard_constraints:
        family="structure|phrases",
    threads: 8
    resources:
        mem_mb=3000,
    params:
        step=step(
            "analysis.fit_corpus",
            own=lambda wildcards: SETTINGS.data.own[wildcards.corpus],
            method=lambda wildcards: analysis_of(wildcards).chosen()[wildcards.family][0],
            settings=lambda wildcards: analysis_of(wildcards).chosen()[wildcards.family][1],
        ),


# Apart from the fit, so that a new edit does not repeat it.
use rule job from base as analyse_corpus with:
    input:
        first="results/<run>/analysis/{corpus}/unedited/{family}.model",
    output:
        model="results/<run>/analysis/{corpus}/{family}.model",
        topics="results/<run>/analysis/{corpus}/{family}.topics.json",
        sentences="results/<run>/analysis/{corpus}/{family}.sentences.csv",
        documents="results/<run>/analysis/{corpus}/{family}.documents.csv",
    log:
        "results/<run>/logs/analyse_corpus/{corpus}.{family}.log",
    wildcard_constraints:
        family="structure|phrases",
    resources:
        mem_mb=3000,
    params:
        step=step(
            "analysis.analyse_corpus",
            own=lambda wildcards: SETTINGS.data.own[wildcards.corpus],
            edits=lambda wildcards: getattr(analysis_of(wildcards), wildcards.family).edits,
            names=lambda wildcards: getattr(analysis_of(wildcards), wildcards.family).names,
        ),


# Apart from the fit, so that a new formula does not repeat it.
use rule job from base as present_analysis with:
    input:
        model="results/<run>/analysis/{corpus}/{family}.model",
    output:
        report="results/<run>/analysis/{corpus}/{family}.html",
        findings=directory("results/<run>/analysis/{corpus}/{family}.findings"),
    log:
        "results/<run>/logs/present_analysis/{corpus}.{family}.log",
    wildcard_constraints:
        family="structure|phrases",
    resources:
        mem_mb=3000,
    params:
        step=step(
            "findings.present_analysis",
            own=lambda wildcards: SETTINGS.data.own[wildcards.corpus],
            formula=lambda wildcards: analysis_of(wildcards).formula,
            cluster=lambda wildcards: analysis_of(wildcards).cluster,
        ),


use rule job from base as record_run with:
    input:
        checksums=expand("results/<run>/checksums/{dataset}.json", dataset=datasets_of_the_run()),
        mined=expand("results/<run>/phrases/{corpus}.tsv", corpus=PHRASECTM.corpora),
        results=[
            *rules.claims.input,
            *rules.planted_claims.input,
            *rules.strtm.input,
            *rules.phrasectm.input,
            *rules.subjects.input,
            *rules.effects.input,
            *analysed("html", OWN_ALONE),
        ],
    output:
        record="results/<run>/run.json",
    log:
        "results/<run>/logs/record_run.log",
    params:
        step=step("record.record_run", settings=SETTINGS.model_dump(exclude={"mirror"})),


use rule job from base as write_run_report with:
    input:
        record="results/<run>/run.json",
        captions=[caption_file(exhibit) for exhibit in EXHIBITS],
    output:
        page="results/<run>/report.html",
    log:
        "results/<run>/logs/write_run_report.log",
    resources:
        mem_mb=500,
    params:
        step=step("run_page.write_run_report"),


# It declares no output, since Snakemake would delete the old copy first. Any other run is refused before it is built.
use rule job from base as publish with:
    input:
        finished=[] if departures_from_paper_run(SETTINGS) else ["results/<run>/report.html"],
    log:
        "results/<run>/logs/publish.log",
    localrule: True
    resources:
        mem_mb=300,
    params:
        step=step("publishing.publish", settings=SETTINGS.model_dump(exclude={"mirror"}), target="results/published"),
