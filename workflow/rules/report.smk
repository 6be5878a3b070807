# What a run ends with: the verdicts, the analyses of your own corpora, its record and page, and its published copy.


report: "../report/workflow.rst"


rule judge_claims:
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
        questions=table_files("results/<run>/tables/questions"),
        improvements=table_files("results/<run>/tables/improvements"),
        comparisons=table_files("results/<run>/tables/claims_comparisons"),
        summaries=[
            table_files(f"results/<run>/tables/{kind}_summary_{paper}")
            for kind in ("claims", "questions", "improvements")
            for paper in JUDGED
        ],
    log:
        "results/<run>/logs/judge_claims.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("claims.tables", corpora=JUDGED),
        files=named_files,
    shell:
        "python -m topicweft.reproduce claims.tables.judge_claims {params.step:q} {params.files:q} {threads} {log:q}"


rule claims:
    """the verdicts on the papers' claims"""
    input:
        rules.judge_claims.output if JUDGED else [],


rule fit_own_corpus:
    input:
        checksums="results/<run>/checksums/own/{corpus}.json",
    output:
        model="results/<run>/analysis/{corpus}/unedited/{family}.model",
    log:
        "results/<run>/logs/fit_own_corpus/{corpus}.{family}.log",
    wildcard_constraints:
        family="structure|phrases",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=3000,
    params:
        step=step(
            "analysis",
            own=lambda wildcards: SETTINGS.data.own[wildcards.corpus],
            method=lambda wildcards: analysis_of(wildcards).chosen()[wildcards.family][0],
            settings=lambda wildcards: analysis_of(wildcards).chosen()[wildcards.family][1],
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce analysis.fit_corpus {params.step:q} {params.files:q} {threads} {log:q}"


# Apart from the fit, so that a new edit does not repeat it.
rule analyse_corpus:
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
    conda:
        ENVIRONMENT
    resources:
        mem_mb=3000,
    params:
        step=step(
            "analysis",
            own=lambda wildcards: SETTINGS.data.own[wildcards.corpus],
            edits=lambda wildcards: getattr(analysis_of(wildcards), wildcards.family).edits,
            names=lambda wildcards: getattr(analysis_of(wildcards), wildcards.family).names,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce analysis.analyse_corpus {params.step:q} {params.files:q} {threads} {log:q}"


# Apart from the fit, so that a new formula does not repeat it.
rule present_analysis:
    input:
        model="results/<run>/analysis/{corpus}/{family}.model",
    output:
        report="results/<run>/analysis/{corpus}/{family}.html",
        findings=directory("results/<run>/analysis/{corpus}/{family}.findings"),
    log:
        "results/<run>/logs/present_analysis/{corpus}.{family}.log",
    wildcard_constraints:
        family="structure|phrases",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=3000,
    params:
        step=step(
            "findings",
            own=lambda wildcards: SETTINGS.data.own[wildcards.corpus],
            formula=lambda wildcards: analysis_of(wildcards).formula,
            cluster=lambda wildcards: analysis_of(wildcards).cluster,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce findings.present_analysis {params.step:q} {params.files:q} {threads} {log:q}"


RESULTS = [
    *rules.claims.input,
    *rules.planted_claims.input,
    *rules.strtm.input,
    *rules.phrasectm.input,
    *rules.subjects.input,
    *rules.effects.input,
    *rules.sweeps.input,
    *analysed("html", OWN_ALONE),
]


rule record_run:
    input:
        checksums=expand("results/<run>/checksums/{dataset}.json", dataset=datasets_of_the_run()),
        mined=expand("results/<run>/phrases/{corpus}.tsv", corpus=PHRASECTM.corpora),
        results=RESULTS,
    output:
        record="results/<run>/run.json",
    log:
        "results/<run>/logs/record_run.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("record", settings=SETTINGS.model_dump(exclude={"mirror"})),
        files=named_files,
    shell:
        "python -m topicweft.reproduce record.record_run {params.step:q} {params.files:q} {threads} {log:q}"


rule write_run_report:
    input:
        record="results/<run>/run.json",
        captions=[caption_file(exhibit) for exhibit in EXHIBITS],
    output:
        page="results/<run>/report.html",
    log:
        "results/<run>/logs/write_run_report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
    params:
        step=step("run_page"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce run_page.write_run_report {params.step:q} {params.files:q} {threads} {log:q}"


# It declares no output, since Snakemake would delete the old copy first. Any other run is refused before it is built.
rule publish:
    input:
        finished=[] if departures_from_paper_run(SETTINGS) else ["results/<run>/report.html"],
    log:
        "results/<run>/logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=300,
    params:
        step=step("publishing", settings=SETTINGS.model_dump(exclude={"mirror"}), target="results/published"),
        files=named_files,
    shell:
        "python -m topicweft.reproduce publishing.publish {params.step:q} {params.files:q} {threads} {log:q}"
