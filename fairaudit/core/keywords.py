"""A clear error for a keyword argument that a public function does not have."""

import inspect
from collections.abc import Callable
from difflib import get_close_matches
from functools import wraps
from typing import ParamSpec, TypeVar

from fairaudit.core.errors import InputError
from fairaudit.core.messages import join_sentences, quoted_list, say

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def rejects_unknown_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a function so that an unknown keyword raises `InputError`, which names the nearest known one."""
    known, name = list(inspect.signature(function).parameters), function.__qualname__.removesuffix(".__init__")

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if unknown := sorted(set(keywords) - set(known)):
            refusal = say("{function} has no option {values}.", function=name, values=quoted_list(unknown))
            nearest = get_close_matches(unknown[0], known, n=1)
            raise InputError(
                join_sentences(refusal, say("Did you mean {value}?", value=quoted_list(nearest)) if nearest else None)
            )
        return function(*arguments, **keywords)

    return checked
