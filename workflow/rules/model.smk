rule assess:
    """Cross-validate the best method once."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("assess")),
    log:
        study.log("assess"),
    priority: study.priority
    group:
        placement.group("assess")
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
        "../scripts/assess.py"


rule learn:
    """Train the best method on growing parts of the data."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("learn")),
    log:
        study.log("learn"),
    priority: study.priority
    group:
        placement.group("learn")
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
        "../scripts/learn.py"


rule model:
    """Train the best method on all rows, calibrate it and save it."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("model")),
    log:
        study.log("model"),
    priority: study.priority
    group:
        placement.group("model")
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
        "../scripts/model.py"
