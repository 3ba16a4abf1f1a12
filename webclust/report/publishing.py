"""Hand a notebook's tables to `webclust run`, which saves them. The notebook itself writes no files."""

import json
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd
from IPython.display import display

from webclust.errors import counted
from webclust.evaluation import Claim, claims_frame, with_overall
from webclust.outputs import TABLES_MEDIA_TYPE


def publish(
    results: pd.DataFrame,
    claims: Sequence[Claim],
    *,
    method: str | None = None,
    metric: str | None = None,
    where: Mapping[str, object] | None = None,
    ablations: Iterable[str] = (),
    lower_is_better: Iterable[str] = (),
) -> None:
    """Give results.csv and claims.csv their rows, and say what a sweep's summary should lead with.

    That is the main `method` and `metric`, read `where` the notebook's own factors have these values.
    `ablations` names methods that the summary leaves out, and `lower_is_better` metrics.
    """
    first = ["method", "metric", "value", "seed"]
    results, verdicts = results[first + [name for name in results if name not in first]], with_overall(claims)
    tables = {"results": results, "claims": claims_frame(verdicts)}
    headline = {"method": method, "metric": metric, "where": dict(where or {})}
    headline |= {"ablations": list(ablations), "lower_is_better": list(lower_is_better)}
    payload = {name: json.loads(table.to_json(orient="split", index=False)) for name, table in tables.items()}
    payload["headline"] = json.loads(pd.Series(headline).to_json())
    text = f"{counted(len(results), 'measurement')} for results.csv, {counted(len(verdicts), 'verdict')} for claims.csv"
    display({TABLES_MEDIA_TYPE: payload, "text/plain": text}, raw=True)
