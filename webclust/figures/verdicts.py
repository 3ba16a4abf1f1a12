"""The replication's verdicts as pictures."""

from webclust.report import say


def answer(notebook: str) -> None:
    """Display a paper's answer, from the replication table."""
    say(f"The replication table has no rows for {notebook} yet.")
