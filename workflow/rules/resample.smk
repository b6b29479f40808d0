rule splits:
    """Draw a block of the splits that every method shares."""
    input:
        specimens=study.output_of("specimens"),
    output:
        directory(study.output("splits")),
    log:
        study.log("splits"),
    priority: placement.priority
    group:
        placement.group("splits")
    localrule: placement.is_light("splits")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=placement.memory_mb,
        runtime=placement.minutes,
        job_slot=1,
    params:
        task=study.task,
    script:
        "../scripts/splits.py"


rule standardize:
    """Learn each split's fill values and scales from its training rows."""
    input:
        specimens=study.output_of("specimens"),
        splits=study.output_of("splits"),
    output:
        directory(study.output("standardize")),
    log:
        study.log("standardize"),
    priority: placement.priority
    group:
        placement.group("standardize")
    localrule: placement.is_light("standardize")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=placement.memory_mb,
        runtime=placement.minutes,
        job_slot=1,
    params:
        task=study.task,
    script:
        "../scripts/standardize.py"
