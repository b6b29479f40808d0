"""A run's folder, options, jobs and cluster."""

from kotilo.present.language import N_, Nn_
from kotilo.store.run_codes import Cluster, ClusterJob, Destination, Launching, Running

MESSAGES = {
    Destination.NOT_OURS: N_(
        "{path} is not an empty folder, and kotilo did not make it. Name a new folder "
        "with {option}."
    ),
    Destination.HOLDS_INPUT: N_(
        "{name} is an input, but a run writes there in {path}. Move it elsewhere, or "
        "name another folder with {option}."
    ),
    Destination.UNWRITABLE: N_(
        "Cannot write to {path}: {cause}. Name another folder with {option}."
    ),
    Destination.TOO_DEEP: N_(
        "The paths of the files in {path} would be too long for this system. Name a "
        "folder with a shorter path with {option}."
    ),
    Destination.BRACES: N_("out: Snakemake cannot use {path}. Drop the braces."),
    Destination.SHARED: N_("Two studies write to {path}. Give each its `out:`."),
    Destination.WAITING: N_("Waiting for another run in {path} to end ({holder})."),
    Destination.NO_LOCKS: N_(
        "The disk of {path} has no file locks, so start no other run in that folder "
        "until this one ends."
    ),
    Destination.NOT_MADE: N_("This study makes no {name}. {offer}"),
    Destination.MAYBE_MADE: N_(
        "Only a real run shows whether this study makes {name}."
    ),
    Destination.NO_RECORD: N_(
        "{path} holds no record of a run. Name the results folder, as in `kotilo clean "
        "DIR`, or run its study again."
    ),
    Destination.CLEANED: Nn_(
        "Removed {n:,} unused step, {mb:.1f} MB, from {path}.",
        "Removed {n:,} unused steps, {mb:.1f} MB, from {path}.",
    ),
    Launching.MODULE_NEEDS_STUDY: N_(
        "The module kotilo needs a study. Give it under `config:`."
    ),
    Launching.DATA_NOT_MADE: N_(
        "kotilo plans from {path}, which does not exist yet. Make it first, with "
        "`snakemake --cores 1 {quoted}`, and then run this."
    ),
    Launching.WORKING_FOLDER: N_(
        "Cannot write to {path}, where Snakemake keeps notes even of a dry run. Start "
        "it in another folder, or use `kotilo run`."
    ),
    Launching.STRAY_WORD: N_(
        "{word:quote} belongs to no option. Put --label before the class column, "
        "quotes around a name with spaces, and commas alone between methods."
    ),
    Launching.REPEAT: N_(
        "{word:quote} belongs to no option. {option} takes one value, so repeat it for "
        "each, as in `{option} A {option} B`. Put quotes around a value with spaces."
    ),
    Launching.NO_OPTION: N_("There is no option {word}. {remedy}"),
    Launching.USE_SET: N_("Write --set {key}=VALUE."),
    Launching.NO_DIRECTORY: N_(
        "kotilo run takes no --directory. Name the results folder with --out."
    ),
    Launching.NO_CONFIG: N_("kotilo run takes no --config. Write --set KEY=VALUE."),
    Launching.NO_CONFIGFILE: N_(
        "kotilo run takes no --configfile. Write kotilo run STUDY.yaml."
    ),
    Launching.NO_SNAKEFILE: N_(
        "kotilo run takes no --snakefile. Call snakemake itself."
    ),
    Launching.REPORT_UNNAMED: N_(
        "--report needs a file's name, such as snakemake.html."
    ),
    Launching.REPORT_IS_INPUT: N_("--report {path} is an input. Name another file."),
    Launching.REPORT_AMONG_RESULTS: N_(
        "--report {path} lies where kotilo writes its own results. Name another file."
    ),
    Running.UP_TO_DATE: N_("Up to date: {path}"),
    Running.PUBLISHING: N_("publishing the results"),
    Running.JOB_DONE: N_("Done: {seconds:.2f} s of CPU time, at most {mb:.0f} MB"),
    Running.JOB_FAILED: N_(
        "A job failed while {doing}:\n  {cause}\nIts log is {log}. The finished steps "
        "are kept."
    ),
    Running.JOB_ENDED: N_("Its process ended with status {status}."),
    Running.JOB_KILLED: N_(
        "It was killed, most likely for lack of memory. Try fewer --cores."
    ),
    Running.CANNOT_WRITE: N_(
        "The run in {path} cannot write its files: {why} The finished steps are kept."
    ),
    Running.FAILED: N_(
        "The run failed; its log is {log}. The finished steps are kept."
    ),
    Running.STOPPED: N_(
        "\nStopped. The finished steps are kept: give the same command to go on."
    ),
    Running.COMMAND_STOPPED: N_("\nStopped. Give the same command to go on."),
    Running.OUT_OF_MEMORY: N_(
        "This computer ran out of memory. Close other programs, or use a sample of the "
        "rows, or a larger computer."
    ),
    ClusterJob.RUNNING: N_("running"),
    ClusterJob.QUEUED: N_("waiting in the queue"),
    ClusterJob.HELD: N_("held by the scheduler"),
    ClusterJob.BROKEN: N_("in an error state"),
    ClusterJob.GONE: N_("ended without a result so far"),
    ClusterJob.UNANSWERED: N_("without an answer from the scheduler"),
    Cluster.UNKNOWN_SCHEDULER: N_(
        "{variable} is {name:quote}. Set it to pbs, sge, lsf or slurm."
    ),
    Cluster.NOT_HERE: N_(
        "The programs of {names:or} are not on this computer. Run on the cluster's "
        "login node, or leave out --profile."
    ),
    Cluster.SILENT: N_("{program} gave no answer in {seconds} s"),
    Cluster.OPTIONS_UNUSED: N_(
        "kotilo submits the jobs itself, and does not use {options}. Give sbatch's "
        "options as --default-resources slurm_extra=, or add --executor slurm."
    ),
    Cluster.REFUSED: N_(
        "The scheduler refused a job: {answer}\nCheck what you gave, or need to give, "
        "as --default-resources {account}=NAME {queue}=NAME."
    ),
    Cluster.TOO_LARGE: Nn_(
        "The scheduler refused a job: {answer}\nIt asked for {memory:,} MB, {n} core "
        "and {minutes:,} min. Ask for less with --set-resources or --set-threads, or "
        "choose larger limits with --default-resources {queue}=NAME.",
        "The scheduler refused a job: {answer}\nIt asked for {memory:,} MB, {n} cores "
        "and {minutes:,} min. Ask for less with --set-resources or --set-threads, or "
        "choose larger limits with --default-resources {queue}=NAME.",
    ),
    Cluster.WITH_REASON: N_("{state} ({reason})"),
    Cluster.WITH_LIMIT: Nn_(
        "{state}, to be given up after {n} minute",
        "{state}, to be given up after {n} minutes",
    ),
    Cluster.STATE: N_("Cluster job {job}: {state}."),
    Cluster.GAVE_UP: N_("Gave up on cluster job {job}: {state}."),
    Cluster.FAILED: N_(
        "Cluster job {job} failed or was killed. What it printed is in {log}."
    ),
    Cluster.OUT_OF_MEMORY: N_(
        "Cluster job {job} ran out of memory. Give its rule more with --set-resources "
        "RULE:mem_mb=N."
    ),
    Cluster.OUT_OF_TIME: N_(
        "Cluster job {job} ran out of time. Give its rule more with --set-resources "
        "RULE:runtime=MINUTES."
    ),
    Cluster.CANCELLED: N_("Cluster job {job} was cancelled."),
    Cluster.NOT_CANCELLED: N_(
        "These jobs may still be there, so cancel them by hand: {jobs} ({answer})"
    ),
}
