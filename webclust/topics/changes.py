"""What an addition or an update did to a result's items."""

from dataclasses import dataclass

from webclust.errors import counted

_MOST_EXAMPLES = 3


@dataclass(frozen=True, repr=False)
class Changes:
    """The ids of the items that the last `add` or `update` found to be new, changed or gone.

    `renumbered` has a pair for each new item whose id was taken: the id that it came with, and the one that it got.
    """

    new: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    renumbered: tuple[tuple[str, str], ...] = ()

    def marks(self, ids: list[str]) -> list[str | None]:
        """For each of these ids "new", "changed" or None."""
        marks = dict.fromkeys(self.new, "new") | dict.fromkeys(self.changed, "changed")
        return [marks.get(id) for id in ids]

    def __repr__(self) -> str:
        text = f"{len(self.new):,} new, {len(self.changed):,} changed, {len(self.gone):,} gone."
        if self.renumbered:
            examples = ", ".join(f"{old!r} is now {new!r}" for old, new in self.renumbered[:_MOST_EXAMPLES])
            text += f" Numbered {counted(len(self.renumbered), 'id')} that other items had taken: {examples}."
        return text
