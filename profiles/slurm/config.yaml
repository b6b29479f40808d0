# Slurm. Add what your cluster asks for:
#   --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
# Each retry asks for twice the memory and time.
retries: 2
# Seconds that a node's files may take to show on a shared disk.
latency-wait: 120
slurm-jobname-prefix: kotilo
# As a script, since a quoted command line would break on some folders' names.
slurm-pass-command-as-script: true
