"""The context variables that the user has not reviewed. One may be a protected trait under an unfamiliar heading."""

import numpy as np

from fairaudit.engine.analysis import Analysis
from fairaudit.propose.suggest import MAX_CATEGORIES_OF_LIKELY_TRAIT

_MAX_VARIABLES_PER_KIND = 2
_LEAST_CHI_SQUARE = 4  # about two standard errors; each further term of a column adds 2


def strongest_unreviewed_context(analysis: Analysis) -> list[str]:
    """Return the context variables that best predict the outcome, among those that the user has not yet judged.

    It returns the two strongest overall, and the two strongest among those with few values. Otherwise a test score
    would always outrank a possible trait.
    """
    question, trait = analysis.request.question, analysis.comparisons.results_by_trait()[0]
    if not (question.context and question.has_individual_outcomes):
        return []
    columns, size = trait.study.population.columns, trait.study.size
    unanswered = set(question.context or ()) - {*question.accepted, *question.doubtful}
    shares = {
        one.name: one.partial_r2_outcome for one in trait.context_variable_checks().covariates if one.name in unanswered
    }
    terms = {name: np.clip(columns[name].distinct_count - 1, 1, MAX_CATEGORIES_OF_LIKELY_TRAIT) for name in shares}
    telling = (name for name in shares if size * shares[name] >= _LEAST_CHI_SQUARE + 2 * (terms[name] - 1))
    ranked = sorted(telling, key=lambda name: (-round(shares[name], 6), name))
    of_few = [name for name in ranked if columns[name].distinct_count <= MAX_CATEGORIES_OF_LIKELY_TRAIT]
    return [name for name in ranked if name in (*ranked[:_MAX_VARIABLES_PER_KIND], *of_few[:_MAX_VARIABLES_PER_KIND])]
