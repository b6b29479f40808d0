rule fit:
    """Fit one method to a block of splits, and predict their test rows."""
    input:
        specimens=study.output_of("specimens"),
        splits=study.output_of("splits"),
        scalings=study.output_of("standardize"),
        selected=study.outputs_of("select_variables", "select_on_all_rows"),
    output:
        directory(study.output("fit")),
    log:
        study.log("fit"),
    priority: placement.priority
    group:
        placement.group("fit")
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
        "../scripts/fit.py"


rule average:
    """Average the members' probabilities for a block of splits."""
    input:
        members=study.outputs_of("fit"),
    output:
        directory(study.output("average")),
    log:
        study.log("average"),
    priority: placement.priority
    group:
        placement.group("average")
    localrule: placement.is_light("average")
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
        "../scripts/average.py"


rule aggregate:
    """Score, rank and test experiments that share their splits."""
    input:
        specimens=study.output_of("specimens"),
        fits=study.outputs_of("fit", "average"),
        selected=study.outputs_of("select_variables", "select_on_all_rows"),
    output:
        directory(study.output("aggregate")),
    log:
        study.log("aggregate"),
    priority: placement.priority
    group:
        placement.group("aggregate")
    localrule: placement.is_light("aggregate")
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
        "../scripts/aggregate.py"
