rule choose:
    """Select variables inside each training set of a block."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("choose")),
    log:
        study.log("choose"),
    priority: study.priority
    group:
        placement.group("choose")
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
        "../scripts/choose.py"


rule fit:
    """Fit one method to a block of splits, and predict their test rows."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("fit")),
    log:
        study.log("fit"),
    priority: study.priority
    group:
        placement.group("fit")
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
        "../scripts/fit.py"


rule average:
    """Average the members' probabilities for a block of splits."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("average")),
    log:
        study.log("average"),
    priority: study.priority
    group:
        placement.group("average")
    localrule: placement.is_light("average")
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
        "../scripts/average.py"


rule vary:
    """Fit many settings or variable subsets to a block of splits."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("vary")),
    log:
        study.log("vary"),
    priority: study.priority
    group:
        placement.group("vary")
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
        "../scripts/vary.py"
