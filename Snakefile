from snakemake.utils import min_version

from kotilo.launch.start import runs_example, start

min_version("9.27")

# A user's study inherits nothing from the example.
if runs_example(workflow):

    configfile: "config/config.yaml"


study = start(config, workflow)


rule all:
    input:
        study.steps,
        study.stamp,
    localrule: True


include: "workflow/rules/common.smk"
include: "workflow/rules/read.smk"
include: "workflow/rules/resample.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/analyses.smk"
include: "workflow/rules/render.smk"
