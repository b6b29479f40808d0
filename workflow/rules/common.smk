ENVIRONMENT = "../../envs/kotilo.yaml"
placement = study.placement


# Counted within each cluster job, not over all of them.
resource_scopes:
    job_slot="local",


wildcard_constraints:
    key="[0-9a-f]{16}",
