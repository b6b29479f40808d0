rule splits:
    """Draw a block of the splits that every method shares."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("splits")),
    log:
        study.log("splits"),
    priority: study.priority
    group:
        placement.group("splits")
    localrule: placement.is_light("splits")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=placement.memory_mb,
        runtime=placement.minutes,
        lane=1,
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
    priority: study.priority
    group:
        placement.group("standardize")
    localrule: placement.is_light("standardize")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=placement.memory_mb,
        runtime=placement.minutes,
        lane=1,
    params:
        task=study.task,
    script:
        "../scripts/standardize.py"
