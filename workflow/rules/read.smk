from kotilo.results_folder import PHOTO_MEMORY


rule measure:
    """Measure the photos that are new or changed."""
    output:
        directory(study.output("measure")),
    log:
        study.log("measure"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    params:
        task=study.task,
        memory=study.path(PHOTO_MEMORY),
    script:
        "../scripts/measure.py"


rule read:
    """Read and check the specimens."""
    input:
        unpack(planned_inputs),
    output:
        directory(study.output("read")),
    log:
        study.log("read"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=study.memory_mb,
        runtime=study.minutes,
    params:
        task=study.task,
    script:
        "../scripts/read.py"
