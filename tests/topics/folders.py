"""The generated site as files."""


def write_site(folder, table):
    """A page for each row, in a sub-folder for each section."""
    for row in table.itertuples():
        (folder / row.id[:2]).mkdir(parents=True, exist_ok=True)
        lines = "".join(f"<p>{line}" for line in row.text.split("\n"))
        (folder / row.id[:2] / f"{row.id}.html").write_text(f"<title>{row.title}</title>{lines}")
    return str(folder)
