"""The test predictions by id and class name, and the best method's ROC curves."""

from kotilo.plan.analyses.contract import Analysis, Planners
from kotilo.plan.steps import Step
from kotilo.plan.tasks.summarizing import PredictionsTask


def plan(given: Planners) -> list[Step]:
    steps, ranking = given.fits.steps, given.best.ranking
    task = PredictionsTask(
        **{key: ranking.task[key] for key in PredictionsTask.model_fields}
    )
    needs = [ranking, *(steps.by_path[path] for path in ranking.needs)]
    needs = [step for step in needs if not step.rule.startswith("select")]
    return [steps.add(task, "listing the predictions", needs, ranking.seconds)]


ANALYSIS = Analysis("predictions", plan)
