# The strTM paper: prepare each corpus, then tune, fit and score each model on it.


rule prepare_strtm_corpus:
    input:
        source="results/<run>/corpora/structure/{corpus}.jsonl",
    output:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    log:
        "results/<run>/logs/prepare_strtm_corpus/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.corpus", n_topics=lambda wildcards: STRTM.n_topics.get(wildcards.corpus)),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.corpus.prepare_corpus {params.step:q} {params.files:q} {threads} {log:q}"


rule tune_structure_model:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        tuned="results/<run>/strtm/{corpus}/tuning/{model}.json",
    log:
        "results/<run>/logs/tune_structure_model/{corpus}/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step(
            "strtm.fits",
            method=wildcard("model"),
            fixed=strtm_fixed,
            grid=lambda wildcards: STRTM.grid_of(wildcards.model),
            most_fits=SETTINGS.tuning_fits,
            seed=STRTM.seeds[0],
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.fits.tune {params.step:q} {params.files:q} {threads} {log:q}"


rule fit_transition_graph:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        tuned=if_tuned("results/<run>/strtm/{corpus}/tuning/{model}.json"),
    output:
        model="results/<run>/strtm/{corpus}/graph/{model}.model",
        graph="results/<run>/strtm/{corpus}/graph/{model}.json",
    log:
        "results/<run>/logs/fit_transition_graph/{corpus}/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step(
            "strtm.fits", methods=["strtm-plus"], method=wildcard("model"), fixed=strtm_fixed, seed=STRTM.seeds[0]
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.fits.fit_graph {params.step:q} {params.files:q} {threads} {log:q}"


rule annotate_sentences:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        tuned=if_tuned("results/<run>/strtm/{corpus}/tuning/{model}.json"),
    output:
        fits="results/<run>/strtm/{corpus}/annotation/{model}.json",
        documents="results/<run>/strtm/{corpus}/annotation/{model}.jsonl",
    log:
        "results/<run>/logs/annotate_sentences/{corpus}/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step(
            "strtm.annotation",
            methods=["strtm-plus"],
            method=wildcard("model"),
            fixed=strtm_fixed,
            seeds=STRTM.seeds,
            n_held_out=STRTM.fitness_documents,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.annotation.annotate {params.step:q} {params.files:q} {threads} {log:q}"


ruleorder: annotate_by_outside_method > annotate_sentences


rule annotate_by_outside_method:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        programs=lambda wildcards: trackable(STRTM.outside[wildcards.model].files()),
    output:
        fits="results/<run>/strtm/{corpus}/annotation/{model}.json",
        documents="results/<run>/strtm/{corpus}/annotation/{model}.jsonl",
    log:
        "results/<run>/logs/annotate_by_outside_method/{corpus}/{model}.log",
    wildcard_constraints:
        model=one_of(STRTM.outside),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step(
            "strtm.outside",
            name=wildcard("model"),
            program=lambda wildcards: STRTM.outside[wildcards.model],
            seeds=STRTM.seeds,
            n_held_out=STRTM.fitness_documents,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.outside.annotate {params.step:q} {params.files:q} {threads} {log:q}"


rule order_sentences:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        tuned=if_tuned("results/<run>/strtm/{corpus}/tuning/{model}.json"),
    output:
        fits="results/<run>/strtm/{corpus}/ordering/{model}.json",
        documents="results/<run>/strtm/{corpus}/ordering/{model}.jsonl",
    log:
        "results/<run>/logs/order_sentences/{corpus}/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step(
            "strtm.ordering", methods=["strtm-plus"], method=wildcard("model"), fixed=strtm_fixed, seeds=STRTM.seeds
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.ordering.order {params.step:q} {params.files:q} {threads} {log:q}"


ruleorder: order_by_ridge > order_sentences


rule order_by_ridge:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
    output:
        fits="results/<run>/strtm/{corpus}/ordering/ridge.json",
        documents="results/<run>/strtm/{corpus}/ordering/ridge.jsonl",
    log:
        "results/<run>/logs/order_by_ridge/{corpus}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
    params:
        step=step("strtm.ridge", seeds=STRTM.seeds),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.ridge.order_by_ridge {params.step:q} {params.files:q} {threads} {log:q}"


rule ablate_structure_model:
    input:
        corpus="results/<run>/strtm/{corpus}/corpus.jsonl",
        plan="results/<run>/strtm/{corpus}/plan.json",
        tuned=if_tuned("results/<run>/strtm/{corpus}/tuning/{model}.json"),
    output:
        fits="results/<run>/strtm/{corpus}/ablation/{model}.json",
    log:
        "results/<run>/logs/ablate_structure_model/{corpus}/{model}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step(
            "strtm.ablation",
            method=wildcard("model"),
            fixed=strtm_fixed,
            seeds=STRTM.seeds[: STRTM.ablation_seeds],
            labelled=lambda wildcards: wildcards.corpus in STRTM_LABELLED,
            most_documents=STRTM.ablation_documents,
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce strtm.ablation.ablate {params.step:q} {params.files:q} {threads} {log:q}"
