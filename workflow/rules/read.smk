from kotilo.store.results_folder import PHOTO_MEMORY


rule measure:
    """Measure the photos that are new or changed."""
    output:
        directory(study.output("measure")),
    log:
        study.log("measure"),
    group:
        placement.group("measure")
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=placement.memory_mb,
        runtime=placement.minutes,
        lane=1,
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
    group:
        placement.group("read")
    localrule: placement.is_light("read")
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
        "../scripts/read.py"
