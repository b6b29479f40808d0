# PBS, SGE or LSF, whichever is here. Add what your cluster asks for:
#   --default-resources account=NAME queue=NAME
executor: cluster-generic
# The Snakefile sets KOTILO_PYTHON, and cancels the jobs when it is stopped.
cluster-generic-submit-cmd: exec "$KOTILO_PYTHON" -m kotilo.cluster.jobs submit
cluster-generic-status-cmd: exec "$KOTILO_PYTHON" -m kotilo.cluster.jobs status
jobs: 100
# Each retry asks for twice the memory and time.
retries: 2
# Seconds that a node's files may take to show on a shared disk.
latency-wait: 120
seconds-between-status-checks: 30
