rule assess:
    """Cross-validate the best method once."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("assess")),
    log:
        study.log("assess"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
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
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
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
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    params:
        task=study.task,
    script:
        "../scripts/model.py"
