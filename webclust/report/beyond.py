"""The two tables that notebook 07 shows. `make benchmarks` writes them, from more data than a notebook can run."""

import pandas as pd

from webclust.report.replication import PUBLISHED

RULES_TABLE = PUBLISHED / "beyond" / "rules.csv"
METHODS_TABLE = PUBLISHED / "beyond" / "methods.csv"


def rules_table() -> pd.DataFrame:
    """The scores of `auto` with all its rules, and then without each one in turn, by kind of data."""
    return pd.read_csv(RULES_TABLE, index_col="rule")


def methods_table() -> pd.DataFrame:
    """The score of each method, told the number of classes or not, by kind of data."""
    return pd.read_csv(METHODS_TABLE, index_col=["method", "told k"])
