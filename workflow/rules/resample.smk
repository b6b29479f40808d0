rule splits:
    """Draw a block of the splits that every method shares."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("splits")),
    log:
        study.log("splits"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    params:
        task=study.task,
    script:
        "../scripts/splits.py"


rule standardize:
    """Learn each split's fill values and scales from its training rows."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("standardize")),
    log:
        study.log("standardize"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    params:
        task=study.task,
    script:
        "../scripts/standardize.py"
