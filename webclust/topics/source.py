"""How a result's input was read, so that later input is read in the same way."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeAlias
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd

from webclust.corpora import as_data
from webclust.errors import InputError
from webclust.records import Corpus, Document, Reading

Data: TypeAlias = Corpus[Document] | pd.DataFrame  # documents, or tag triples
Origins = tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class Source:
    """What is remembered of an input. `matching.py` says what makes an item of a later input the same item.

    Attributes
    ----------
    name : the input's own name, without any folder above it.
    reading : which of a table's columns were read as what.
    exclude : glob patterns for the ids that are left out.
    options : the readers' `selector` and `element`, where one was given.
    notes : the columns that the user added in the spreadsheet, and that the input therefore lacks.
    origins : the first position of each run of items from one folder, and that folder's address. It is private.
    """

    name: str = ""
    reading: Reading | None = None
    exclude: tuple[str, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    origins: Origins = ()

    @classmethod
    def of(cls, data: Data) -> Self:
        """How this data was read."""
        facts = data.attrs if isinstance(data, pd.DataFrame) else vars(data)
        options = dict(facts.get("options") or {})
        exclude = tuple(options.pop("exclude", ()))
        origins = ((0, facts["root"].as_uri()),) if facts.get("root") else ()
        return cls(facts.get("name", ""), facts.get("reading"), exclude, options, origins=origins)

    def read(self, new: Any, as_tags: bool, exclude: Iterable[str] | str = (), **options: Any) -> Data:
        """New input, read as this one was. Exclusions add to the remembered ones, and other options replace them."""
        if isinstance(new, str) and " " in new and not os.path.exists(os.path.expanduser(new)):  # noqa: PTH110, PTH111
            raise InputError("A single string is taken as a path, and there is no such file. Put texts in a list.")
        patterns = [exclude] if isinstance(exclude, str) else list(exclude or ())
        data = as_data(
            new,
            as_tags=as_tags,
            exclude=list(dict.fromkeys([*self.exclude, *patterns])),
            like=self.reading,
            remembered=self.options,
            root=self._folder(),
            **options,
        )
        if len(data) and isinstance(data, pd.DataFrame) != as_tags:
            kind = "tag triples" if as_tags else "documents"
            raise InputError(f"These clusters are of {kind}; give more of the same.")
        return data

    def followed_by(self, later: "Source", start: int) -> Self:
        """This source, once a batch has been added from position `start` on."""
        return replace(
            self,
            reading=later.reading or self.reading,
            exclude=tuple(dict.fromkeys([*self.exclude, *later.exclude])),
            options={**self.options, **later.options},
            origins=self.origins + tuple((start, folder) for _, folder in later.origins),
        )

    def replaced_by(self, later: "Source") -> Self:
        """This source, once the result has been updated from a later one."""
        return replace(self.followed_by(later, 0), name=later.name or self.name, origins=later.origins)

    def addresses(self, corpus: Corpus[Document]) -> list[str | None]:
        """Where each item's own file is, for the items that have one."""
        folders: list[str | None] = [None] * len(corpus)
        for start, folder in self.origins:
            folders[start:] = [str(path_of(folder))] * (len(corpus) - start)
        files = corpus.files or [None] * len(corpus)
        pairs = zip(folders, files, strict=True)
        return [os.path.normpath(f"{folder}/{file}") if folder and file else None for folder, file in pairs]

    def _folder(self) -> Path | None:
        """The folder that was given as the input, if it was one. Items inside it keep their paths below it as ids."""
        if not self.origins:
            return None
        folder = path_of(self.origins[0][1])
        return folder if folder.name == self.name else None


def path_of(address: str) -> Path:
    """The path of a file: address."""
    parts = urlsplit(address)
    host = f"//{parts.netloc}" if parts.netloc else ""  # a network share
    return Path(url2pathname(host + parts.path))
