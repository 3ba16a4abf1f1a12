"""The primary claims' verdicts on every corpus, and what they come to in words."""

from pathlib import Path

import numpy as np
import pandas as pd

from webclust.errors import InputError
from webclust.evaluation.claims import OVERALL, Verdict, overall
from webclust.outputs import unguarded
from webclust.report.commentary import listing, plain

TABLE = Path(__file__).with_name("replication.csv")
COLUMNS = ["notebook", "claim", "corpus", "reading", "verdict", "effect", "low", "high", "threshold", "basis"]
_HOW_OFTEN = ["never", "seldom", "sometimes", "mostly", "always"]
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


def outcome(rows: pd.DataFrame) -> str:
    """What became of one claim, corpus by corpus, in Markdown. Corpora that cannot test it are left out."""
    verdicts = rows.groupby("corpus", sort=False)["verdict"].agg(overall)
    corpora = {phrase: verdicts.index[verdicts == verdict] for verdict, phrase in _PHRASES.items()}
    parts = [f"**{phrase}** on {listing(names)}" for phrase, names in corpora.items() if len(names)]
    return f"“{plain(rows['claim'].iloc[0])}” {', and '.join(parts) or 'could not be tested on any corpus'}"


def sentence(rows: pd.DataFrame) -> str:
    """A claim's outcome, the size of its effect, and where it held and failed if that depended on the reading."""
    text, low, high = f"{outcome(rows)}.", rows["effect"].min(), rows["effect"].max()
    text += f" The effect ({plain(measure(rows))}) runs from {low:.3f} to {high:.3f}." * bool(low < high)
    mixed = rows[rows.groupby("corpus")["verdict"].transform(overall) == Verdict.DEPENDS]
    choices, limits = mixed["reading"].map(lambda reading: set(reading.split(", "))), []
    for verdict in (Verdict.HELD, Verdict.NOT_HELD):
        own = choices[mixed["verdict"] == verdict]
        if len(own) and (common := sorted(set.intersection(*own) - set.intersection(*choices))):
            limits.append(f"{_PHRASES[verdict]} only with {listing(f'“{choice}”' for choice in common)}")
    return text + f" Where readings differ, it {', and '.join(limits)}." * bool(limits)


def in_short(rows: pd.DataFrame) -> str:
    """A plain answer on one paper: what its first claim, which is its main one, comes to on all the corpora."""
    main = rows[(rows["claim"] == rows["claim"].iloc[0]) & (rows["verdict"] != Verdict.NOT_TESTABLE)]
    shares = [np.mean(main["verdict"] == verdict) if len(main) else 0 for verdict in (Verdict.HELD, Verdict.NOT_HELD)]
    held, failed = (_HOW_OFTEN[np.searchsorted([0, 0.2, 0.5, 0.999], share)] for share in shares)
    return f"its main claim {held} holds, {failed} fails" + ", and is otherwise too close to call" * int(
        sum(shares) < 1
    )


def paper_sentence(rows: pd.DataFrame) -> str:
    return f"{'; '.join(outcome(own) for _, own in rows.groupby('claim', sort=False))}."
