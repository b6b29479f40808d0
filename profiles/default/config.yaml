# A step's path holds a key over its settings, code and inputs, so nothing else
# need trigger a rerun.
rerun-triggers: [mtime]
# kotilo holds a lock that dies with its process; Snakemake's would outlive a kill.
nolock: true
rerun-incomplete: true
show-failed-logs: true
# The default scheduler solves an integer program before each job.
scheduler: greedy
