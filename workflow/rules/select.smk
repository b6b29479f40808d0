rule select_variables:
    """Select variables inside each training set of a block."""
    input:
        specimens=study.output_of("specimens"),
        splits=study.output_of("splits"),
        scalings=study.output_of("standardize"),
    output:
        directory(study.output("select_variables")),
    log:
        study.log("select_variables"),
    priority: placement.priority
    group:
        placement.group("select_variables")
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
        "../scripts/select_variables.py"


rule select_on_all_rows:
    """Select variables once, with the test rows in view, to show how that flatters."""
    input:
        specimens=study.output_of("specimens"),
    output:
        directory(study.output("select_on_all_rows")),
    log:
        study.log("select_on_all_rows"),
    priority: placement.priority
    group:
        placement.group("select_on_all_rows")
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
        "../scripts/select_on_all_rows.py"
