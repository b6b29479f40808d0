"""Checking the figures of a real run."""

import matplotlib.pyplot as plt
import viewers

from kotilo.report.items import Figure
from kotilo.report.plots.style import styled
from kotilo.report.render import build
from kotilo.report.results import read_results


def collisions(lab):
    """Draw the run's figures again, and return their overlapping or clipped texts."""
    step = list(lab.plan["steps"].values())[-1]
    inputs = {
        name: lab.results / paths
        if type(paths) is str
        else [lab.results / p for p in paths]
        for name, paths in step["inputs"].items()
    }
    results = read_results(inputs, step["task"])
    figures = [item for item in build(results).items() if isinstance(item, Figure)]
    assert len(figures) > 15
    with styled(results.study.report):
        found = {item.name: viewers.text_collisions(item.draw()) for item in figures}
    plt.close("all")
    return {name: texts for name, texts in found.items() if texts}
