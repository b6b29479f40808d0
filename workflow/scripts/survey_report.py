from pathlib import Path

from kotilo.plan.tasks.exports import SurveyReportTask
from kotilo.present.language import in_language
from kotilo.present.report.survey import render
from kotilo.store import cache, job
from kotilo.store.findings import read_findings, with_plates
from kotilo.store.season import read_taxa

with job.step(snakemake, SurveyReportTask) as (task, folder):
    found = read_findings(
        snakemake.input.season, read_taxa(task.taxa), task.title, task.left_out
    )
    found = with_plates(found, cache.named(snakemake.input.crops, task.crops))
    earlier = Path(snakemake.output[0]).parent.glob("*/survey")
    with in_language(task.report.language):
        render(found, task.report, folder / "survey", earlier)
