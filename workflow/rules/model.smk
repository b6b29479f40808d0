rule assess:
    """Cross-validate the best method once."""
    input:
        specimens=study.output_of("specimens"),
        ranking=study.output_of("aggregate"),
    output:
        directory(study.output("assess")),
    log:
        study.log("assess"),
    priority: placement.priority
    group:
        placement.group("assess")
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
        "../scripts/assess.py"


rule model:
    """Train the best method on all rows, and calibrate it."""
    input:
        specimens=study.output_of("specimens"),
        ranking=study.output_of("aggregate"),
        held_out=study.outputs_of("assess"),
        measured=study.outputs_of("measure"),
    output:
        directory(study.output("model")),
    log:
        study.log("model"),
    priority: placement.priority
    group:
        placement.group("model")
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
        "../scripts/model.py"
