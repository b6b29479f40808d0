rule aggregate:
    """Score, rank and test experiments that share their splits."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("aggregate")),
    log:
        study.log("aggregate"),
    priority: study.priority
    group:
        placement.group("aggregate")
    localrule: placement.is_light("aggregate")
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
        "../scripts/aggregate.py"


rule curve:
    """Summarize the trials of a sweep, of subsets or of learning curves."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("curve")),
    log:
        study.log("curve"),
    priority: study.priority
    group:
        placement.group("curve")
    localrule: placement.is_light("curve")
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
        "../scripts/curve.py"


rule explore:
    """Summarize the variables, and find what is worth plotting."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("explore")),
    log:
        study.log("explore"),
    priority: study.priority
    group:
        placement.group("explore")
    localrule: placement.is_light("explore")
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
        "../scripts/explore.py"


rule weights:
    """Fit one method to all rows, to show its coefficients or weights."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("weights")),
    log:
        study.log("weights"),
    priority: study.priority
    group:
        placement.group("weights")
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
        "../scripts/weights.py"
