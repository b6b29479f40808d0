rule render:
    """Write every table and figure, and the page."""
    input:
        unpack(planned_inputs),
    output:
        report(
            directory(study.output("render")),
            patterns=["figures/{name}.png", "tables/{name}.csv", "{name}.html"],
            caption="../report/item.rst",
            category="Results",
        ),
    log:
        study.log("render"),
    group:
        placement.group("render")
    localrule: placement.is_light("render")
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=placement.memory_mb,
        runtime=placement.minutes,
        lane=1,
    params:
        task=study.task,
    script:
        "../scripts/render.py"


rule publish:
    """Copy the results from the cache to where people look for them."""
    input:
        rendered=ancient(study.path(study.plan.final.path)),
    output:
        study.readable,
        stamp=touch(study.stamp),
    log:
        study.path("logs/publish.log"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/publish.py"
