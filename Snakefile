from snakemake.utils import min_version

from kotilo.launch import run as launch

min_version("9.27")

# A user's study inherits nothing from the example.
if not workflow.overwrite_configfiles:

    configfile: "config/config.yaml"


study = launch.start(config, workflow)


rule all:
    input:
        study.stamp,
        study.readable,
    localrule: True


include: "workflow/rules/common.smk"
include: "workflow/rules/read.smk"
include: "workflow/rules/resample.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/aggregate.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/render.smk"


onstart:
    study.begin()


onsuccess:
    study.end()
