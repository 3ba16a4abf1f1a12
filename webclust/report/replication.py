"""The primary claims' verdicts on every corpus, and what they come to in words."""

from pathlib import Path

import pandas as pd

from webclust.errors import InputError, counted
from webclust.evaluation.claims import OVERALL, Verdict, overall
from webclust.outputs import unguarded
from webclust.report.commentary import listing, plain

TABLE = Path(__file__).with_name("replication.csv")
COLUMNS = ["notebook", "claim", "corpus", "reading", "verdict", "effect", "low", "high", "threshold", "basis"]
_PHRASES = {
    Verdict.HELD: "held",
    Verdict.DEPENDS: "depended on the reading",
    Verdict.NO_DIFFERENCE: "showed no meaningful difference",
    Verdict.NOT_HELD: "failed",
    Verdict.INCONCLUSIVE: "was inconclusive",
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


def measure(rows: pd.DataFrame) -> str:
    """What a claim's effect is, without what it was averaged over."""
    return next(iter(rows.dropna(subset="effect")["basis"]), "").partition(", over ")[0]


def sentence(rows: pd.DataFrame) -> str:
    """What the rows of one claim come to, in Markdown: corpus by corpus, and which choice of reading matters most."""
    verdicts = rows.groupby("corpus", sort=False)["verdict"].agg(overall)
    corpora = {phrase: verdicts.index[verdicts == verdict] for verdict, phrase in _PHRASES.items()}
    parts = [f"**{phrase}** on {listing(names)}" for phrase, names in corpora.items() if len(names)]
    text = f"“{plain(rows['claim'].iloc[0])}” {'; '.join(parts) or 'could not be tested on any corpus'}."
    if Verdict.DEPENDS not in set(verdicts):
        low, high = rows["effect"].min(), rows["effect"].max()
        return f"{text} The effect ({plain(measure(rows))}) runs from {low:.3f} to {high:.3f}." if low < high else text
    choices = rows.assign(choice=rows["reading"].str.split(", ")).explode("choice").dropna(subset="effect")
    effects = choices.groupby("choice")["effect"].mean().sort_values()
    low, high = (f"{effects.iloc[end]:+.3f} with “{plain(effects.index[end])}”" for end in (0, -1))
    return f"{text} The mean effect ({plain(measure(rows))}) runs from {low} to {high}."


def paper_sentence(rows: pd.DataFrame) -> str:
    """What the rows of one paper come to, in a sentence. A test is one corpus under one reading."""
    parts = []
    for claim, verdicts in rows[rows["verdict"] != Verdict.NOT_TESTABLE].groupby("claim", sort=False)["verdict"]:
        counts = [f"{phrase} in {n}" for verdict, phrase in _PHRASES.items() if (n := (verdicts == verdict).sum())]
        parts.append(f"“{plain(claim)}” {listing(counts)} of {counted(len(verdicts), 'test')}")
    return f"{'; '.join(parts)}."
