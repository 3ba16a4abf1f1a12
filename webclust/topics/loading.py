"""A result from its folder, with the corrections that were made in its table since it was saved."""

import os
import warnings
from pathlib import Path

from webclust.errors import InputError
from webclust.topics import store
from webclust.topics.result import Result


def load(folder: str | os.PathLike[str], *, strict: bool = False) -> Result:
    """The result that `save` wrote to this folder. The files that it was made from are not needed.

    Edits to assignments.csv are taken in, and the result says which. If they are ambiguous, none is taken in: that is
    a warning, or with `strict` an error. The folder itself changes only at the next `save`.
    """
    parts, edited_table = store.read(Path(folder).expanduser())
    result = Result(**parts)
    if edited_table is None:
        return result
    try:
        return result.with_table(edited_table)
    except InputError as error:
        if strict:
            raise
        warnings.warn(f"The result is loaded without the edits in its table. {error}", stacklevel=2)
        return result
