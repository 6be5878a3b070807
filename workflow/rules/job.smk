# What every job shares. As a module, it adds no rule of its own to the workflow.

from topicweft.reproduce.steps import named_files


wildcard_constraints:
    corpus=r"[A-Za-z0-9][A-Za-z0-9_-]*",
    model=r"[A-Za-z0-9][A-Za-z0-9_.-]*",
    seed=r"\d+",


rule job:
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        files=named_files,
    shell:
        "python -m topicweft.reproduce {params.step:q} {params.files:q} {threads} {log:q}"
