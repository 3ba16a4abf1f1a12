"""Types for a notebook's `parameters` cell.

Papermill reads an annotation only if it is made of names, brackets and commas. So each range has a name here, and a
value that may be None is written `Optional[Count]`. `webclust run` and `begin` refuse a value outside its type.
"""

from typing import Annotated

from pydantic import Field

__all__ = ["Count", "Counts", "Names", "PositiveShare", "Ratio", "Seed", "Several", "Share", "Shares", "Whole"]

Whole = Annotated[int, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Several = Annotated[int, Field(ge=2)]
Counts = Annotated[list[Count], Field(min_length=1)]

Seed = Annotated[int, Field(ge=0, lt=2**32)]  # the range that NumPy and scikit-learn accept

Share = Annotated[float, Field(ge=0, le=1)]
PositiveShare = Annotated[float, Field(gt=0, le=1)]
Shares = list[Share]
Ratio = Annotated[float, Field(gt=1)]  # of a larger number to a smaller one

Names = list[str]
