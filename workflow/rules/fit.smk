rule choose:
    """Select variables inside each training set of a block."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("choose")),
    log:
        study.log("choose"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    params:
        task=study.task,
    script:
        "../scripts/choose.py"


rule fit:
    """Fit one method to a block of splits, and predict their test rows."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("fit")),
    log:
        study.log("fit"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    params:
        task=study.task,
    script:
        "../scripts/fit.py"


rule average:
    """Average the members' probabilities for a block of splits."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("average")),
    log:
        study.log("average"),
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
        "../scripts/average.py"


rule vary:
    """Fit many settings or variable subsets to a block of splits."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("vary")),
    log:
        study.log("vary"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    params:
        task=study.task,
    script:
        "../scripts/vary.py"
