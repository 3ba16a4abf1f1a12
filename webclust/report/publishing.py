"""Hand a notebook's tables to `webclust run`, which saves them. The notebook itself writes no files."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd
from IPython.display import display

from webclust.errors import counted
from webclust.evaluation import Claim, claims_frame, with_overall
from webclust.handover import FIGURE_NAME_KEY, FILES_MEDIA_TYPE, TABLES_MEDIA_TYPE


def publish(
    results: pd.DataFrame,
    claims: Sequence[Claim],
    *,
    method: str | None = None,
    metric: str | None = None,
    where: Mapping[str, object] | None = None,
    ablations: Iterable[str] = (),
    lower_is_better: Iterable[str] = (),
    share: float = 0.0,
) -> None:
    """Give results.csv and claims.csv their rows, and say what a sweep's summary should lead with.

    That is the main `method` and `metric`, read `where` the notebook's own factors have these values.
    `ablations` names methods that the summary leaves out, `lower_is_better` metrics, and `share` is as for `judge`.
    """
    first = ["method", "metric", "value", "seed"]
    results, verdicts = results[first + [name for name in results if name not in first]], with_overall(claims)
    tables = {"results": results, "claims": claims_frame(verdicts)}
    headline: dict[str, object] = {"method": method, "metric": metric, "where": dict(where or {}), "share": share}
    headline |= {"ablations": list(ablations), "lower_is_better": list(lower_is_better)}
    payload = {name: json.loads(table.to_json(orient="split", index=False)) for name, table in tables.items()}
    payload["headline"] = json.loads(pd.Series(headline).to_json())
    text = f"{counted(len(results), 'measurement')} for results.csv, {counted(len(verdicts), 'verdict')} for claims.csv"
    display({TABLES_MEDIA_TYPE: payload, "text/plain": text}, raw=True)


def attach(name: str, **contents: bytes) -> None:
    """Have a run save <name>.<suffix> for each suffix=content."""
    files = {suffix: base64.b64encode(content).decode() for suffix, content in contents.items()}
    text = f"A run saves this as {' and '.join(f'{name}.{suffix}' for suffix in files)}"
    display({FILES_MEDIA_TYPE: files, "text/plain": text}, metadata={FIGURE_NAME_KEY: name}, raw=True)
