rule sweep:
    """Fit a method with each value of a setting to a block of splits."""
    input:
        specimens=study.output_of("specimens"),
        splits=study.output_of("splits"),
        scalings=study.output_of("standardize"),
        selected=study.outputs_of("select_variables", "select_on_all_rows"),
    output:
        directory(study.output("sweep")),
    log:
        study.log("sweep"),
    priority: placement.priority
    group:
        placement.group("sweep")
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
        "../scripts/sweep.py"


rule subsets:
    """Fit a method with random sets of variables to a block of splits."""
    input:
        specimens=study.output_of("specimens"),
        splits=study.output_of("splits"),
        scalings=study.output_of("standardize"),
    output:
        directory(study.output("subsets")),
    log:
        study.log("subsets"),
    priority: placement.priority
    group:
        placement.group("subsets")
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
        "../scripts/subsets.py"


rule learning_curve:
    """Train the best method on growing parts of the data."""
    input:
        specimens=study.output_of("specimens"),
        ranking=study.output_of("aggregate"),
    output:
        directory(study.output("learning_curve")),
    log:
        study.log("learning_curve"),
    priority: placement.priority
    group:
        placement.group("learning_curve")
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
        "../scripts/learning_curve.py"


rule importance:
    """Test the best method with each variable shuffled."""
    input:
        specimens=study.output_of("specimens"),
        ranking=study.output_of("aggregate"),
    output:
        directory(study.output("importance")),
    log:
        study.log("importance"),
    priority: placement.priority
    group:
        placement.group("importance")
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
        "../scripts/importance.py"


rule predictions:
    """List the test predictions by id and class, and draw ROC curves from them."""
    input:
        specimens=study.output_of("specimens"),
        ranking=study.output_of("aggregate"),
        fits=study.outputs_of("fit", "average"),
    output:
        directory(study.output("predictions")),
    log:
        study.log("predictions"),
    priority: placement.priority
    group:
        placement.group("predictions")
    localrule: placement.is_light("predictions")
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
        "../scripts/predictions.py"


rule coefficients:
    """Fit one method to all rows, to show its coefficients or weights."""
    input:
        specimens=study.output_of("specimens"),
    output:
        directory(study.output("coefficients")),
    log:
        study.log("coefficients"),
    priority: placement.priority
    group:
        placement.group("coefficients")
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
        "../scripts/coefficients.py"


rule summarize:
    """Make an analysis's tables from the specimens, and from any trials."""
    input:
        specimens=study.output_of("specimens"),
        trials=study.outputs_of("sweep", "subsets", "learning_curve"),
    output:
        directory(study.output("summarize")),
    log:
        study.log("summarize"),
    priority: placement.priority
    group:
        placement.group("summarize")
    localrule: placement.is_light("summarize")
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
        "../scripts/summarize.py"
