ENVIRONMENT = "../../envs/kotilo.yaml"
placement = study.placement


# Counted within each cluster job, not over all of them.
resource_scopes:
    lane="local",


wildcard_constraints:
    key="[0-9a-f]+",


def planned_inputs(wildcards):
    """A step's key covers its inputs, so their modification times say nothing."""
    return {name: ancient(paths) for name, paths in study.inputs(wildcards).items()}
