"""Would more specimens help?"""

from kotilo.plan.analyses.contract import Analysis, Planners
from kotilo.plan.steps import Step
from kotilo.plan.tasks.best import LearningCurveTask
from kotilo.plan.tasks.summarizing import SummarizeTask
from kotilo.study.effort import blocks


def plan(given: Planners) -> list[Step]:
    fits, best, trials = given.fits, given.best, []
    if not fits.study.learning_curve or not best.candidates:
        return []
    what, size = "drawing learning curves", max(fits.effort.block // 20, 1)
    for block in blocks(fits.effort.learning_curves, size, grow=False):
        task = LearningCurveTask(block=(block.start, block.stop), **best.common)
        trials.append(best.add(task, what, 2 * size))
    summary = SummarizeTask(
        function="kotilo.analysis.curves:learning", tables=("trials", "counts")
    )
    return [fits.summary(summary, what, trials)]


ANALYSIS = Analysis(
    "learning_curve", plan, lambda scale: {}, "Would more specimens help?"
)
