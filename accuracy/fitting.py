"""Fitting the weights that have a prior, so that the marked lines of labelled logs get as much likelihood as can be.

The model is the one that logtui ranks by: a candidate's likelihood is its share of the odds of all of a log's
candidates. Any of the marked lines may be the one that is found, and so each log counts by the sum of their shares.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from accuracy.labelled_jobs import LabelledJob
from logtui.verdict import weights
from logtui.verdict.ranking import NO_LINE_SAYS

_PULL_TOWARDS_PRIOR = 4.0
"""The precision of each prior. With 4, a weight is expected to lie within about 0.5 of it."""


class Example(NamedTuple):
    """One job's candidates, the last of which stands for the reason being in none."""

    project: str
    strengths: np.ndarray
    """A row for each candidate, and a column for each sign in the table."""
    is_marked: np.ndarray


def example_of(labelled: LabelledJob) -> Example:
    job, candidates = labelled.diagnose()
    rows = [*(signs for _, signs in candidates), NO_LINE_SAYS]
    strengths = [[sign.strength(row.get(name, 0)) for name, sign in weights.table().items()] for row in rows]
    is_marked = [labelled.is_marked(place, job) for place, _ in candidates]
    return Example(labelled.project, np.array(strengths, float), np.array([*is_marked, not any(is_marked)]))


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """The best value for each weight that has a prior."""
    table = weights.table()
    is_free = np.array([sign.prior is not None for sign in table.values()])
    priors = np.array([sign.weight if sign.prior is None else sign.prior for sign in table.values()])
    # A project's builds often fail in the same way, so that each further one tells less.
    sizes = Counter(example.project for example in examples)
    importances = [sizes[example.project] ** -0.5 for example in examples]

    def cost_and_gradient(shifts: np.ndarray) -> tuple[float, np.ndarray]:
        cost, gradient = _PULL_TOWARDS_PRIOR * shifts @ shifts / 2, _PULL_TOWARDS_PRIOR * shifts
        for importance, (_, strengths, is_marked) in zip(importances, examples, strict=True):
            scores = strengths @ (priors + shifts)
            cost += importance * (logsumexp(scores) - logsumexp(scores[is_marked]))
            gradient += importance * (softmax(scores) @ strengths - softmax(scores[is_marked]) @ strengths[is_marked])
        return cost, gradient * is_free

    fitted = priors + minimize(cost_and_gradient, np.zeros_like(priors), jac=True, method="L-BFGS-B").x
    rounded = fitted.round(1) + 0.0  # adding 0 turns -0.0 into 0.0
    return {name: float(weight) for name, weight, free in zip(table, rounded, is_free, strict=True) if free}


def use(fitted: Mapping[str, float]) -> None:
    """Make this process rank by these weights."""
    table = weights.table()
    table |= {name: table[name]._replace(weight=weight) for name, weight in fitted.items()}


def save(fitted: Mapping[str, float]) -> None:
    """Write these weights into logtui's table."""
    text = weights.TABLE_PATH.read_text(encoding="utf-8")
    for name, weight in fitted.items():
        text = re.sub(rf"(?m)(?<=^\[{name}\]\nweight = ).*", str(weight), text)
    weights.TABLE_PATH.write_text(text, encoding="utf-8")
