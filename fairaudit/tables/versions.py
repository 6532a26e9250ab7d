"""Cases in versions that differ only in a trait or a name, to be run through a screening tool."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

MOST_VERSIONS, MOST_ROWS = 64, 500_000  # of one case; and in all


def _trait_values_for_each_test_variant(
    traits: Mapping[str, Sequence[Any]], names: pd.DataFrame | None, cases: int
) -> list[pd.DataFrame]:
    """Return the trait values that each version puts into every test case. The names of one group are used in turn."""
    named = [pd.DataFrame(index=range(cases))]
    if names is not None:
        if names.shape[1] < 2 or names.isna().any(axis=None):
            raise InputError(
                say("The table of names needs the name, and then its traits, such as its sex, in every row.")
            )
        groups = names.groupby(list(names.columns[1:]), sort=False, observed=True)
        named = [group.iloc[np.arange(cases) % len(group)].reset_index(drop=True) for _, group in groups]
    mixes = [dict(zip(traits, values, strict=True)) for values in product(*traits.values())]
    return [cells.assign(**mix) for cells in named for mix in mixes]


def _with_placeholders_replaced(cases: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """Return the cases with each heading in braces, as in “Dear {Name}”, replaced by that version's value."""
    cases = cases.drop(columns=cells.columns, errors="ignore")
    for column, heading in product(cases.select_dtypes(exclude="number"), cells):
        mark, texts = f"{{{heading}}}", cases[column].astype("str")
        if texts.str.contains(mark, regex=False).any():
            pairs = zip(texts, cells[heading], strict=True)
            cases[column] = [text.replace(mark, str(value)) if isinstance(text, str) else text for text, value in pairs]
    return pd.concat([cells, cases], axis=1)


def versions(
    cases: pd.DataFrame, traits: Mapping[str, Sequence[Any]] | None = None, names: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Return every case once for each mix of the traits, in a shuffled order, to be run through a tool.

    Parameters
    ----------
    cases
        A row for each case, such as a résumé. A heading in braces within a text, such as ``{Name}``, is filled in.
    traits
        The values that each trait is to take. A column of that name is replaced.
    names
        A name in the first column, and the traits that it suggests in the others.

    Examples
    --------
    >>> made = versions(pd.DataFrame({"Years": [2, 9]}), {"Sex": ["Female", "Male"]})
    >>> list(made.columns), len(made)
    (['Case', 'Version ID', 'Sex', 'Years'], 4)
    """
    distinct = {str(name): list(dict.fromkeys(values)) for name, values in (traits or {}).items()}
    if few := [
        name for name, values in distinct.items() if len(values) < 2 or isinstance((traits or {}).get(name), str)
    ]:
        raise InputError(say("Give at least two values for {columns}.", columns=quoted_list(few)))
    if np.prod(list(map(len, distinct.values())), dtype=float) > MOST_VERSIONS:
        raise InputError(
            say("A case can have at most {most} versions. Give fewer traits or values.", most=MOST_VERSIONS)
        )
    cases = cases.reset_index(drop=True)
    each = _trait_values_for_each_test_variant(distinct, names, len(cases))
    if not (len(cases) and 2 <= len(each) <= MOST_VERSIONS and len(each) * len(cases) <= MOST_ROWS):
        raise InputError(
            say(
                "Give some cases, and traits or names that make from 2 to {most} versions of each, with at most {rows} "
                "in all.",
                most=MOST_VERSIONS,
                rows=MOST_ROWS,
            )
        )
    made = pd.concat([_with_placeholders_replaced(cases, cells) for cells in each])
    made, headings = made.iloc[np.random.default_rng(0).permutation(len(made))], Columns(Dataset(made))
    made.insert(0, headings.unused_name("Version ID"), [f"V{number + 1}" for number in range(len(made))])
    made.insert(0, headings.unused_name("Case"), [f"C{number + 1}" for number in made.index])
    made.attrs = {}  # it is no longer the file that the cases came from
    return made.reset_index(drop=True)
