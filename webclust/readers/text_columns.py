"""Which columns of a table are an item's title and text. What they hold decides, and their headings are hints.

The rule is that a row's main prose is never left out silently: it is read, or the table is refused and its columns
are named. Any other prose is named in the Reading.
"""

import re
from collections import Counter, defaultdict
from statistics import fmean

from webclust.errors import InputError, listed
from webclust.readers.columns import BODY_HEADINGS, TAG_COLUMNS, Columns, Roles, cell_text, plain_name
from webclust.readers.prose import (
    PARAGRAPH_WORDS,
    SENTENCE_WORDS,
    Profile,
    opening,
    profile,
    sample,
    share_within,
    words,
)
from webclust.readers.table import Table
from webclust.records import Reading

PEER_SHARE = 1 / 3  # a column is a peer of the longest if it has this share of its words
COPY_SHARE = 0.8  # a cell repeats others if they have this share of its words
TOPIC_SHARE = 0.4  # a line is about a text if the text has this share of its words
TITLE_WORDS = 30  # the most in an average title
NEARLY_ALL = 0.8  # of the titles, or of the addresses, differ
COMPARED_ROWS = 50  # in which the words of two columns are compared
PLACEHOLDER_ROWS = 3  # a placeholder stands in at least this many different rows

_IN_BRACKETS = re.compile(r"[\[(<（【][^\[\]()<>]*[\])>）】]")

Profiles = dict[str, Profile]


def choose(table: Table, columns: Columns) -> Reading:
    """The columns that fill each role, the prose that is left over, and the placeholders in the text."""
    fixed = columns.fixed(list(table.cells))
    profiles = {heading: profile(cells) for heading, cells in table.cells.items()}
    roles: Roles = {"title": [], "text": []} | columns.present(table.cells)

    # First the headings, as far as the cells bear them out.
    for role in ("id", "url"):
        if role in roles and role not in fixed and _holds_phrases(table, roles[role]):
            del roles[role]
    if "text" not in fixed:
        roles["text"] = _without_constants(table, roles["text"])
    if "title" not in fixed:
        roles["title"] = _without_constants(table, roles["title"]) or _headed_as_title(columns, _free(profiles, roles))

    # Then the cells. A title that the user named may be meant to stand alone.
    if "text" not in fixed and "title" not in columns.chosen:
        prose = _main_prose(table, roles, profiles)
        roles["text"] += prose
        if "title" not in fixed:
            roles["title"] = [name for name in roles["title"] if not _is_other_name(table, name, prose, profiles)]
            roles["title"] = roles["title"] or _line_about_text(table, roles, profiles)
            roles["text"] = [heading for heading in roles["text"] if heading not in roles["title"]]
    if not roles["text"] and "text" not in fixed:  # a list of links says what they are about in its tags
        roles["text"] = TAG_COLUMNS.present(_free(profiles, roles)).get("tags", [])
    if not roles["text"] and not roles["title"]:
        roles["text"] = _only_words(table, columns, _free(profiles, roles))
    if "url" not in roles and "url" not in fixed:
        roles["url"] = _address_beside(table, roles["title"])

    unread = _unread(table, roles, profiles)
    placeholders = _placeholders(table, roles, columns.like)
    filled = {role: names if role == "text" else table.needed(names) for role, names in roles.items() if names}
    return Reading(filled, unread, placeholders)


def _free(profiles: Profiles, roles: Roles) -> Profiles:
    """The columns with words that fill no role yet, those with the most words first."""
    taken = {heading for headings in roles.values() for heading in headings}
    free = [heading for heading, held in profiles.items() if heading not in taken and held.row_words]
    return {heading: profiles[heading] for heading in sorted(free, key=lambda heading: -profiles[heading].row_words)}


def _holds_phrases(table: Table, headings: list[str]) -> bool:
    """Whether most cells have several words, as no id or link has: a postal "Address", or the keywords headed "ID"."""
    cells = [cell for cell in sample(table.column(headings)) if cell]
    n_phrases = sum(len(cell.split()) >= SENTENCE_WORDS for cell in cells)
    return 2 * n_phrases > len(cells)


def _without_constants(table: Table, hinted: list[str]) -> list[str]:
    """The hinted columns, less any of blanks, addresses or types, and any that never changes while another does."""
    cells = {heading: table.column([heading]) for heading in hinted}
    telling = [heading for heading in hinted if any(opening(cell).strip() for cell in cells[heading])]
    varying = [heading for heading in telling if len(set(cells[heading])) > 1]
    return varying or telling


def _headed_as_title(columns: Columns, free: Profiles) -> list[str]:
    """The wordiest column whose heading ends as a title's does, such as "Article Title", if it tells rows apart."""
    usual = set(columns.names["title"].split()) - {"name"}  # a "First name" or a "Project name" is no title
    for heading, held in free.items():
        if _last_word(heading) in usual and _tells_rows_apart(held):
            return [heading]
    return []


def _tells_rows_apart(held: Profile) -> bool:
    """Whether most rows have a cell, and nearly all of those differ, as titles do."""
    return held.filled > 0.5 and held.distinct >= NEARLY_ALL


def _main_prose(table: Table, roles: Roles, profiles: Profiles) -> list[str]:
    """The longest prose and its peers, unless what is headed as the text has more words or is headed as the body."""
    if any(plain_name(heading) in BODY_HEADINGS and profiles[heading].is_prose for heading in roles["text"]):
        return []
    title_words = sum(profiles[heading].row_words for heading in roles["title"])
    hinted_words = sum(profiles[heading].row_words for heading in roles["text"])
    prose = {}
    for heading, held in _free(profiles, roles).items():
        is_minor_category = held.is_category and held.row_words < PEER_SHARE * title_words
        if held.is_prose and not is_minor_category:
            prose[heading] = held.row_words
    fewest_words = max(hinted_words, PEER_SHARE * max(prose.values(), default=0))
    peers: list[str] = []
    for heading in table.cells:
        is_peer = prose.get(heading, 0) > fewest_words
        read = roles["title"] + roles["text"] + peers
        if is_peer and not any(_is_copy(table, heading, other) for other in read):
            peers.append(heading)
    return peers


def _is_copy(table: Table, heading: str, other: str) -> bool:
    """Whether a column only repeats another, as a copy in HTML does, and has no row that the other lacks."""
    pairs = zip(table.cells[heading], table.cells[other], strict=True)
    adds_rows = any(cell and not other_cell for cell, other_cell in pairs)
    return not adds_rows and _share(table, heading, [other]) >= COPY_SHARE


def _is_other_name(table: Table, heading: str, prose: list[str], profiles: Profiles) -> bool:
    """Whether a "Name" is no title: it is a code, or the prose seldom mentions it, as with its writer's."""
    if plain_name(heading) != "name":
        return False
    is_code = profiles[heading].row_words == 0
    return is_code or (bool(prose) and _share(table, heading, prose) < TOPIC_SHARE)


def _line_about_text(table: Table, roles: Roles, profiles: Profiles) -> list[str]:
    """A short line in most rows, beside a longer text: a tracker's "Summary", or a bibliography's "TI".

    Without a usual heading it must share its words with the text, or be all the prose that some rows have.
    """
    texts = roles["text"]
    text_filled = max((profiles[heading].filled for heading in texts), default=0)
    longest = max((profiles[heading].cell_words for heading in texts), default=0)
    for heading in [*texts, *_free(profiles, roles)]:
        held = profiles[heading]
        is_line = 0 < held.cell_words <= min(TITLE_WORDS, longest / 2)
        if not is_line or not _tells_rows_apart(held):
            continue
        is_summary = heading in texts and plain_name(heading) not in BODY_HEADINGS
        is_other = heading not in texts and not held.is_list
        stands_alone = held.is_prose and held.filled > text_filled
        if is_summary or (is_other and (stands_alone or _share(table, heading, texts) >= TOPIC_SHARE)):
            return [heading]
    return []


def _only_words(table: Table, columns: Columns, free: Profiles) -> list[str]:
    """In a table without prose, the one column of phrases, if it has no peer. Anything else would be a guess."""
    if not free:
        blank = [heading for role in ("text", "title") for heading in columns.present(table.cells).get(role, [])]
        if not blank:
            raise columns.missing(list(table.cells))
        return blank[:1]  # each row is then reported as having no text
    most = max(held.row_words for held in free.values())
    peers = [heading for heading, held in free.items() if held.row_words >= PEER_SHARE * most]
    if len(peers) == 1 and free[peers[0]].cell_words >= 2:
        return peers
    raise InputError(
        f"no column is clearly the text among {listed(filter(None, table.cells))}. "
        f"Rename yours to 'text', or name it with --column text {peers[0][:40]!r} (in Python, columns=)"
    )


def _address_beside(table: Table, titles: list[str]) -> list[str]:
    """The address that JSON keeps in the same nested object as the title, such as metadata.sourceURL."""
    parent = titles[0].rpartition(".")[0] if titles else ""
    for heading in table.cells:
        if parent and heading.rpartition(".")[0] == parent and _last_word(heading) == "url":
            addresses = sample(table.column([heading]))
            if all(addresses) and len(set(addresses)) >= NEARLY_ALL * len(addresses):
                return [heading]
    return []


def _unread(table: Table, roles: Roles, profiles: Profiles) -> list[str]:
    """The columns that a user might have taken for the text, less those that only repeat what was read."""
    read = roles["title"] + roles["text"]
    unread = []
    for heading, held in _free(profiles, roles).items():
        is_wordy = held.is_prose or held.cell_words >= PARAGRAPH_WORDS
        is_passed_over = held.is_category and bool(roles["text"])  # such as a project's description in each ticket
        if is_wordy and not is_passed_over and _share(table, heading, read) < COPY_SHARE:
            unread.append(heading)
    return unread


def _placeholders(table: Table, roles: Roles, like: Reading | None) -> list[str]:
    """Stand-ins for a missing text, such as "[deleted]": short cells that many rows hold word for word.

    Many people do write "Love it!". So the cell must be in brackets, or else the rows must have other words that
    differ, in a column where most texts occur once.
    """
    found = list(like.placeholders) if like else []
    cells = {heading: table.column([heading]) for heading in roles["title"] + roles["text"]}
    for heading in roles["text"]:
        counts = Counter(filter(None, cells[heading]))
        repeated = {text for text, count in counts.items() if count >= PLACEHOLDER_ROWS}
        are_exceptions = 2 * len(repeated) <= len(counts)
        beside = defaultdict(set)  # what else the rows of each repeated text say
        for row, text in enumerate(cells[heading]):
            if text in repeated:
                beside[text].add(tuple(column[row] for other, column in cells.items() if other != heading))
        for text, others in beside.items():
            stands_in = _IN_BRACKETS.fullmatch(text) or (are_exceptions and len(others) >= PLACEHOLDER_ROWS)
            if stands_in and len(words(text)) < PARAGRAPH_WORDS and text not in found:
                found.append(text)
    return found


def _share(table: Table, heading: str, others: list[str]) -> float:
    """The share of a column's words that the other columns have in the same row, in the mean."""
    rows = [row for row, cell in enumerate(table.cells[heading]) if cell]
    shares = []
    for row in sample(rows, COMPARED_ROWS):
        beside = " ".join(cell_text(table.cells[other][row]) for other in others)
        if beside.strip():
            shares.append(share_within(cell_text(table.cells[heading][row]), beside))
    return fmean(shares or [0])


def _last_word(heading: str) -> str:
    """The end of a heading such as "Article Title", "metadata.title" or "sourceURL"."""
    parts = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", heading.strip())
    return plain_name(parts[-1])
