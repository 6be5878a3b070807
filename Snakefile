# Reproduce the strTM and PhraseCTM papers. See docs/reproducing.md.

from snakemake.utils import min_version

min_version("9.12")

# A config that names its run stands alone. Anything else amends the quick run.
if "run" not in config:

    configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/rules/common.smk"


pathvars:
    run=SETTINGS.run,


module base:
    snakefile:
        f"{ROOT}/workflow/rules/job.smk"


include: "workflow/rules/data.smk"
include: "workflow/rules/curves.smk"
include: "workflow/rules/strtm.smk"
include: "workflow/rules/plus.smk"
include: "workflow/rules/phrasectm.smk"
include: "workflow/rules/subjects.smk"
include: "workflow/rules/planted.smk"
include: "workflow/rules/effects.smk"
include: "workflow/rules/report.smk"


rule all:
    """the whole run, with its record and its page"""
    default_target: True
    input:
        rules.record_run.input.results,
        "results/<run>/run.json",
        "results/<run>/report.html",
