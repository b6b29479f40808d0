from kotilo.store.results_folder import PHOTO_MEMORY


rule measure:
    """Measure the photos that are new or changed."""
    output:
        directory(study.output("measure")),
    log:
        study.log("measure"),
    priority: placement.priority
    group:
        placement.group("measure")
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=placement.memory_mb,
        runtime=placement.minutes,
        job_slot=1,
    params:
        task=study.task,
        memory=str(study.folder.path / PHOTO_MEMORY),
    script:
        "../scripts/measure.py"


rule read:
    """Read and check the table, or the measured photos."""
    input:
        measured=study.outputs_of("measure"),
    output:
        directory(study.output("read")),
    log:
        study.log("read"),
    priority: placement.priority
    group:
        placement.group("read")
    localrule: placement.is_light("read")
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
        "../scripts/read.py"


rule specimens:
    """Keep the specimens apart from their file, so that fits follow content alone."""
    input:
        read=study.output_of("read"),
    output:
        directory(study.output("specimens")),
    log:
        study.log("specimens"),
    priority: placement.priority
    group:
        placement.group("specimens")
    localrule: placement.is_light("specimens")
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
        "../scripts/specimens.py"
