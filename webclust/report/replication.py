"""The primary claims' verdicts on every corpus, and what they come to in words."""

from pathlib import Path

import pandas as pd

from webclust.errors import InputError
from webclust.evaluation.claims import OVERALL, Verdict, overall
from webclust.outputs import unguarded
from webclust.report.commentary import listing, plain

TABLE = Path(__file__).with_name("replication.csv")
COLUMNS = ["notebook", "claim", "corpus", "reading", "verdict", "effect", "low", "high", "threshold", "basis"]
_PHRASES = {
    Verdict.HELD: "held",
    Verdict.DEPENDS: "depends on the reading",
    Verdict.NO_DIFFERENCE: "showed no meaningful difference",
    Verdict.NOT_HELD: "did not hold",
    Verdict.INCONCLUSIVE: "is inconclusive",
}


def replication_table(sweeps: str | Path = "") -> pd.DataFrame:
    """A row for each primary claim, corpus and reading: those published, or those of a folder of finished sweeps."""
    if not sweeps:
        return pd.read_csv(TABLE).fillna({"reading": ""})
    if not (files := sorted(Path(sweeps).glob("*/claims.csv"))):
        raise InputError(f"{sweeps} holds no sweeps. `make replication` writes one for each paper to replication/.")
    claims = pd.concat(unguarded(pd.read_csv(file)).assign(notebook=file.parent.name) for file in files)
    return claims.query("primary == True and reading != @OVERALL", local_dict={"OVERALL": OVERALL})[COLUMNS].fillna(
        {"reading": ""}
    )


def sentence(rows: pd.DataFrame) -> str:
    """What the rows of one claim come to, corpus by corpus, in Markdown. Corpora that cannot test it are left out."""
    verdicts = rows.groupby("corpus", sort=False)["verdict"].agg(overall)
    parts = [
        f"**{text}** on {listing(verdicts.index[verdicts == v])}" for v, text in _PHRASES.items() if v in set(verdicts)
    ]
    return f"“{plain(rows['claim'].iloc[0])}” {'; '.join(parts) or 'could not be tested on any corpus'}."


def paper_sentence(rows: pd.DataFrame) -> str:
    return " ".join(sentence(own) for _, own in rows.groupby("claim", sort=False))
