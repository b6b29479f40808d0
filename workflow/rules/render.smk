rule render:
    """Write every table and figure, the page and the model's file."""
    input:
        read=study.output_of("read"),
        measured=study.outputs_of("measure"),
        comparisons=study.outputs_of("aggregate"),
        analyses=study.outputs_of(
            "summarize", "coefficients", "importance", "predictions"
        ),
        model=study.outputs_of("model"),
    output:
        report(
            directory(study.output("render")),
            patterns=["figures/{name}.png", "tables/{name}.csv", "{name}.html"],
            caption="../report/item.rst",
            category="Results",
        ),
    log:
        study.log("render"),
    priority: placement.priority
    group:
        placement.group("render")
    localrule: placement.is_light("render")
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=placement.memory_mb,
        runtime=placement.minutes,
        job_slot=1,
    params:
        task=study.task,
    script:
        "../scripts/render.py"


rule publish:
    """Copy the results from the cache to where people look for them."""
    input:
        rendered=study.steps[-1:],
        outdated=lambda wildcards: study.marker,
        data=[local(path) for path in study.upstream],
    output:
        report=study.path("report.html"),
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
    params:
        task=study.publish_task,
    script:
        "../scripts/publish.py"


rule published_file:
    """Let any table or figure, or the model, be a target or another rule's input."""
    input:
        rendered=ancient(study.steps[-1:]),
        stamp=ancient(study.stamp),
    output:
        study.path("{published}"),
    log:
        study.path("logs/published_file/{published}.log"),
    wildcard_constraints:
        published=r"(tables|figures)/.+|model\.kotilo|summary\.txt|settings\.yaml",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        task=study.publish_task,
    script:
        "../scripts/published_file.py"
