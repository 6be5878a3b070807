# For the PhraseCTM paper, mine each corpus's phrases, and encode it with their link scores.
# The rules that lead to TNG's fit have priority, or that long job would run alone at the end.


rule mine_phrases:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
    output:
        phrases="results/<run>/phrases/{corpus}.tsv",
    log:
        "results/<run>/logs/mine_phrases/{corpus}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
    params:
        step=step(
            "phrasectm.phrases",
            text=SETTINGS.phrases.text,
            mining=SETTINGS.phrases.mining,
            program=program_identity(SETTINGS.phrases.mining),
        ),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.phrases.mine_phrases {params.step:q} {params.files:q} {threads} {log:q}"


rule link_phrases:
    input:
        corpus="results/<run>/corpora/phrases/{corpus}.jsonl",
        phrases="results/<run>/phrases/{corpus}.tsv",
    output:
        encoded="results/<run>/phrases/{corpus}.npz",
        links="results/<run>/phrases/{corpus}.links.csv",
    log:
        "results/<run>/logs/link_phrases/{corpus}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
    params:
        step=step("phrasectm.phrases", text=SETTINGS.phrases.text, filters=SETTINGS.phrases.filters),
        files=named_files,
    shell:
        "python -m topicweft.reproduce phrasectm.phrases.link_phrases {params.step:q} {params.files:q} {threads} {log:q}"
