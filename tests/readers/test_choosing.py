"""A table is read by what it holds: its main prose is never left out silently."""

import html
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclust import InputError, cluster, read_documents
from webclust.corpora import as_data

TITLES = ["Dust in comet tails", "Yeasts of rye sourdough", "Wear of bicycle chains"]
ABSTRACTS = [
    "We measured the dust that streams from twelve nuclei, and found that comet tails hold larger grains than thought.",
    "Forty starters of rye sourdough were sampled in bakeries, and their yeasts differed more by town than by flour.",
    "Wax outlasted oil on wet roads, where the wear of bicycle chains came mostly from the grit that clung to them.",
]
REFERENCES = [
    f"Doe A., Roe B., On the making of things in their {word} state, Journal of Things, 12, pp. 1-9, (2001); " * 9
    for word in ("first", "second", "third")
]
AFFILIATIONS = [f"Department of Physics, University of {town}, {town}, Norway; " * 5 for town in ("Oslo", "Alta", "Mo")]
JOURNALS = ["Annals of the Northern Sky", "Transactions on Food and Drink", "International Journal of Cycle Science"]


def read(columns, **options):
    return as_data(pd.DataFrame(columns), **options)


def contents(corpus):
    return [(document.title, document.text) for document in corpus]


@pytest.mark.parametrize(
    "headings",
    [
        ["Source title", "Title", "Affiliations", "Abstract", "References"],
        ["Source Title", "Article Title", "Addresses", "Abstract", "Cited References"],
        ["SO", "TI", "C1", "AB", "CR"],
        ["Venue", "Summary", "Where", "Description", "Cites"],
    ],
)
def test_a_bibliography_gives_its_titles_and_abstracts_whatever_its_headings(headings):
    journals = ["Sky Letters", "Food Notes", "Sky Letters"] if "Article Title" in headings else JOURNALS
    corpus = read(dict(zip(headings, [journals, TITLES, AFFILIATIONS, ABSTRACTS, REFERENCES], strict=True)))
    assert contents(corpus) == list(zip(TITLES, ABSTRACTS, strict=True))
    assert corpus.reading.columns == {"title": [headings[1]], "text": [headings[3]]}
    assert corpus.reading.unread == [headings[4], headings[2]]
    assert all(repr(heading) in str(corpus.reading) for heading in headings[1:])


def test_names_and_references_are_no_text_even_where_there_is_no_other():
    corpus = read({"Title": TITLES, "Source title": JOURNALS, "References": REFERENCES})
    assert contents(corpus) == [(title, "") for title in TITLES]


@given(st.permutations(["Q1", "Bemerkung", "field_7", "x", "Who"]))
def test_the_prose_is_found_under_any_heading_and_in_any_place(headings):
    cells = [ABSTRACTS, ["open", "closed", "open"], [3, 1, 2], ["Ann Lee", "Bo Ek", "Cy Orr"], ["a@e.org"] * 3]
    corpus = read(dict(sorted(zip(headings, cells, strict=True))))
    assert [document.text for document in corpus] == ABSTRACTS


@pytest.mark.parametrize(
    "text",
    [
        "这款手机的电池续航时间很长，屏幕也很亮",
        "このケーキは甘すぎず、とても美味しかったです",
        "อาหารอร่อยมากและบริการดีมากจะกลับมาอีกแน่นอน",
        "यह किताब बहुत अच्छी है और मुझे पसंद आई",
        "Die Lieferung kam spät, aber die Qualität der Ware stimmt",
        "MY CARD WAS CHARGED TWICE AND NOBODY AT THE BANK WILL ANSWER THE PHONE",
    ],
)
def test_prose_in_any_script(text):
    assert read({"Name": ["Ann Lee"], "City": ["New York"], "Q7": [text]})[0].text == text


def test_several_columns_of_own_words_are_read_and_a_copy_is_read_once():
    survey = read({"Liked": ABSTRACTS, "Disliked": [ABSTRACTS[1], None, ABSTRACTS[0]], "Stars": [1, 2, 3]})
    assert [document.text for document in survey] == [
        "\n".join(ABSTRACTS[:2]),
        ABSTRACTS[1],
        "\n".join(ABSTRACTS[::-2]),
    ]
    assert list(survey.columns) == ["Stars"]
    copies = {"body": ABSTRACTS, "html": [f"<p>{text}</p>" for text in ABSTRACTS], "clean": ABSTRACTS}
    assert ([document.text for document in read(copies)], read(copies).reading.unread) == (ABSTRACTS, [])


def test_a_short_hinted_column_does_not_displace_longer_prose():
    corpus = read({"title": TITLES, "description": ["A note", "Notes", "A memo"], "write-up": ABSTRACTS})
    assert all(abstract in document.text for abstract, document in zip(ABSTRACTS, corpus, strict=True))


def test_a_writers_name_is_no_title_and_a_projects_description_is_no_text():
    assert contents(read({"Name": ["Ann Lee", "Bo Ek", "Cy Orr"], "Said": ABSTRACTS}))[0] == ("", ABSTRACTS[0])
    assert contents(read({"Name": TITLES, "Said": ABSTRACTS}))[0] == (TITLES[0], ABSTRACTS[0])
    tickets = read({"title": [f"Fault {n} in the pump" for n in range(50)], "About the project": ABSTRACTS[0]})
    assert (tickets.reading.columns, tickets.reading.unread) == ({"title": ["title"]}, ["About the project"])


def test_a_body_is_the_text_beside_longer_prose_which_is_named():
    corpus = read({"body": [f"I liked the {title}" for title in TITLES], "reply": ABSTRACTS[::-1]})
    assert (corpus.reading.columns, corpus.reading.unread) == ({"text": ["body"]}, ["reply"])


def test_what_is_ambiguous_is_refused_with_its_columns():
    with pytest.raises(InputError, match=r"clearly the text among 'Product', 'Maker'.*--column text"):
        read({"Product": ["Garden Hose", "Steel Rake"], "Maker": ["Acme Tools", "Best Ware"]})
    assert read({"Search": ["rye bread", "comet tail"], "Clicks": [3, 4]})[1].text == "comet tail"


def test_a_named_column_is_that_column_and_other_values_stay_as_given(save):
    frame = pd.DataFrame({"Q1.1": ["yes", "no", "no"], "Q11": TITLES, "Q2": ABSTRACTS, "v": ["3.1", "3.10", "3.9"]})
    for source in (frame, save("a.csv", frame.to_csv(index=False)), save("a.json", frame.to_json())):
        corpus = as_data(source, columns={"text": "Q11"})
        assert (contents(corpus), corpus.reading.unread) == ([("", title) for title in TITLES], ["Q2"])
        assert corpus.columns["v"] == ["3.1", "3.10", "3.9"]
    assert as_data(frame, columns={"text": ["q2", "Q1.1"]})[0].text == f"{ABSTRACTS[0]}\nyes"
    with pytest.raises(InputError, match="no 'q11' column"):
        as_data(frame, columns={"text": "q11"})


def test_later_rows_are_read_by_the_earlier_columns():
    frame = pd.DataFrame({"Job title": ["Cook"] * 3, "Short": TITLES, "Long": ABSTRACTS})
    earlier = as_data(frame, columns={"text": "Short"}).reading
    assert contents(as_data(frame[:1], like=earlier)) == [("", TITLES[0])]
    assert as_data(frame[["Long"]], like=earlier).reading.columns == {"text": ["Long"]}
    assert contents(as_data(["a text"], like=earlier)) == [("", "a text")]


def test_what_many_rows_hold_word_for_word_is_no_text():
    titles = [*TITLES, "Harbour dredging", "Violin varnish", "Glacier retreat"]
    corpus = read({"Title": titles, "Abstract": ABSTRACTS + ["[Ingen tekst]"] * 3})
    assert [document.text for document in corpus] == ABSTRACTS + [""] * 3
    assert "[Ingen tekst]" in str(corpus.reading)
    assert read({"Title": ["One more"], "Abstract": ["[Ingen tekst]"]}, like=corpus.reading)[0].text == ""


def test_repeated_rows_and_long_copies_keep_their_text():
    assert all(document.text for document in read({"Name": list("ABCDEFGHI"), "text": TITLES * 3}))
    versions = read({"title": list("ABCDEF"), "text": [*TITLES, *[ABSTRACTS[0]] * 3]})
    assert all(document.text for document in versions)
    alone = as_data([*TITLES, *["Love it!", "[deleted]"] * 5])
    assert [document.text for document in alone][-2:] == ["Love it!", ""]


POSTS = "Post,Format,Views\nHow to bake rye bread at home,video,10\nWhy comets are bright,text,20\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", POSTS),
        ("a.csv", POSTS.replace("\n", "\n\n")),
        ("a.csv", f"Our posts,,\n\n{POSTS}"),
        ("a.csv", f"Summary,,\n{POSTS}"),
        ("a.csv", POSTS.replace(",", ";")),
        ("a.csv", POSTS.partition("\n")[2]),
        ("a.txt", POSTS.replace(",", "\t")),
        ("a.txt", POSTS.replace(",", "\t").replace("0\n", "0\t\n").encode("utf-16")),
        ("a.csv", "Post\nHow to bake rye bread at home\nWhy comets are bright"),
    ],
)
def test_every_row_is_read_without_a_known_heading(save, name, content):
    corpus = read_documents(save(name, content))
    assert [document.text for document in corpus] == ["How to bake rye bread at home", "Why comets are bright"]


def test_commas_in_a_single_column_are_punctuation(save):
    assert [d.text for d in read_documents(save("a.csv", "\n".join(["Feedback", *ABSTRACTS])))] == ABSTRACTS


@pytest.mark.parametrize("line", ["\t{}\n", "{}\n", "Well, yes, {}\n"])
def test_prose_with_even_indents_or_commas_is_no_table(save, line):
    assert len(read_documents(save("a.txt", "".join(map(line.format, ABSTRACTS * 2))))) == 1


@pytest.mark.parametrize("delimiter", ",;\t")
def test_the_same_delimiters_on_every_line_below_a_note_make_a_text_file_a_table(save, delimiter):
    frame = pd.DataFrame({"Day": range(6), "Said": ABSTRACTS * 2, "Stars": 3})
    assert [
        d.text for d in read_documents(save("a.txt", "# Exported in May\n" + frame.to_csv(index=False, sep=delimiter)))
    ] == ABSTRACTS * 2


def test_the_wordiest_sheet_and_its_like_are_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Code", "Meaning"])
    book.active.append([1, "the customer was sent a refund"])
    for number, text in enumerate(ABSTRACTS):
        sheet = book.create_sheet(f"week {number}")
        sheet.append(["Day", "Feedback"])
        sheet.append([number, text])
    book.save(tmp_path / "a.xlsx")
    corpus = read_documents(tmp_path / "a.xlsx")
    assert ([d.text for d in corpus], [id for id, _ in corpus.skipped]) == (ABSTRACTS, ["a.xlsx, sheet Sheet"])


ROWS = [{"title": title, "prose": text} for title, text in zip(TITLES, ABSTRACTS, strict=True)]
PERSON = {"name": "Ann Lee", "url": "https://e.org/ann", "description": "I post about things"}
EXPORTS = {
    "named": {"name": "Club", "description": "All that our members have found out this year", "posts": ROWS},
    "envelopes": {"kind": "Listing", "data": {"children": [{"kind": "t3", "data": row} for row in ROWS]}},
    "lists in a list": {"about": "x", "chats": {"list": [{"name": "Chat", "messages": [row]} for row in ROWS]}},
    "by id": {"query": {"pages": {str(number): row for number, row in enumerate(ROWS)}}},
    "beside another list": {"users": [PERSON], "posts": ROWS},
    "with authors": [row | {"user": PERSON} for row in ROWS],
    "with long comments": [row | {"refs": [{"cited": text} for text in REFERENCES]} for row in ROWS],
    "with metadata": [{"markdown": row["prose"], "metadata": {"title": row["title"], "code": 200}} for row in ROWS],
    "in pieces": [row | {"prose": [{"type": "bold", "text": row["prose"]}]} for row in ROWS],
}


@pytest.mark.parametrize("shape", EXPORTS)
def test_the_records_of_json_are_its_main_list_wherever_it_lies(save, shape):
    corpus = read_documents(save("a.json", json.dumps(EXPORTS[shape])))
    assert contents(corpus) == list(zip(TITLES, ABSTRACTS, strict=True))
    assert ({document.url for document in corpus}, corpus.skipped) == ({""}, [])


def test_nested_fields_are_columns_in_a_file_and_in_memory(save):
    records = [{"markdown": "a b c d", "metadata": {"title": "A", "sourceURL": "https://e.org", "statusCode": 200}}]
    for corpus in (as_data(records), as_data(save("a.json", json.dumps({"data": records})))):
        assert (corpus[0].url, corpus.columns) == ("https://e.org", {"metadata.statusCode": [200]})


def test_a_second_list_with_prose_is_listed_and_can_be_named(save):
    path = save("a.json", json.dumps({"cards": [{"desc": text} for text in ABSTRACTS[:2]], "actions": ROWS}))
    assert (len(read_documents(path)), read_documents(path).skipped[0].id) == (3, "a.json, cards")
    assert [document.text for document in read_documents(path, columns={"text": "desc"})] == ABSTRACTS[:2]


def test_links_with_tags_and_prose_are_documents(save):
    assert read({"url": list("abc"), "tags": ["x, y"] * 3, "article": ABSTRACTS})[0].text == ABSTRACTS[0]


def test_a_body_that_few_rows_have_is_read():
    corpus = read(
        {"title": [f"Can anyone help me with {title}" for title in TITLES], "selftext": [ABSTRACTS[0], "", ""]}
    )
    assert [document.text for document in corpus] == [ABSTRACTS[0], "", ""]


def test_a_tabbed_export_with_codes_for_headings_and_a_tab_at_each_end(save):
    rows = [["PT", "AU", "TI", "SO", "AB", "PY"]]
    rows += [["J", "Doe, A", *row, "2021"] for row in zip(TITLES, JOURNALS, ABSTRACTS, strict=True)]
    path = save("savedrecs.txt", "".join("\t".join(row) + "\t\n" for row in rows).encode("utf-8-sig"))
    assert contents(read_documents(path)) == list(zip(TITLES, ABSTRACTS, strict=True))


def test_rows_that_share_only_a_placeholder_are_no_cluster():
    topics = {"bread": "dough flour oven yeast crust rye loaf starter", "comet": "tail orbit dust ice sun sky gas coma"}
    rows = [
        (f"{topic} {word}", " ".join((words.split() * 2)[n : n + 5]))
        for topic, words in topics.items()
        for n, word in enumerate(words.split())
    ]
    rows += [
        (title, "[No abstract available]") for title in ("Harbour dredging", "Violin varnish", "Malaria", "Tax law")
    ]
    assert cluster(pd.DataFrame(rows, columns=["Title", "Abstract"])).labels[16:].tolist() == [-1] * 4


def test_phrases_are_neither_ids_nor_links():
    keywords = ["DUST; ICE GRAINS; ORBITS", "WILD YEASTS; RYE; ACID", "WEAR; GRIT; WET ROADS"]
    streets = [f"{number} High Street, Leeds" for number in range(3)]
    corpus = read({"ID": keywords, "Address": streets, "AB": ABSTRACTS})
    assert [(document.id, document.url) for document in corpus] == [("0", ""), ("1", ""), ("2", "")]
    assert corpus.columns == {"ID": keywords, "Address": streets}
    assert as_data(pd.DataFrame({"ID": keywords, "AB": ABSTRACTS}), columns={"id": "ID"})[0].id == keywords[0]


def test_a_name_that_is_a_code_is_no_title():
    corpus = read({"name": ["t1_c4x", "t1_c5y", "t1_c6z"], "body": ABSTRACTS})
    assert contents(corpus) == [("", text) for text in ABSTRACTS]


def test_a_line_is_the_title_where_some_rows_have_nothing_else():
    lines = ["the lamp will not light", "no sound from the speaker", "the door sticks in winter"]
    descriptions = [*ABSTRACTS[:2], ""]
    corpus = read({"Résumé": lines, "Description": descriptions})
    assert contents(corpus) == list(zip(lines, descriptions, strict=True))


def test_html_that_was_escaped_whole_is_a_copy_or_else_reduced_to_text():
    posts = [*ABSTRACTS, *["[deleted]"] * 3]
    escaped = [html.escape(f'<!-- SC_OFF --><div class="md"><p>{post}</p></div>') for post in posts]
    both = read({"selftext": posts, "selftext_html": escaped})
    assert [document.text for document in both] == [*ABSTRACTS, "", "", ""]
    assert (both.reading.columns, both.reading.unread) == ({"text": ["selftext"]}, [])
    assert [document.text for document in read({"selftext_html": escaped[:3]})] == ABSTRACTS


def test_a_row_of_data_with_two_usual_headings_is_not_the_header(save):
    rows = [f"1,logo,image,{ABSTRACTS[0]!r}", f"2,title,text,{ABSTRACTS[1]!r}", f"3,home,link,{ABSTRACTS[2]!r}"]
    table = "\n".join(["Ref,Field,Kind,Remark", *rows]).replace("'", '"')
    assert [document.text for document in read_documents(save("fields.csv", table))] == ABSTRACTS


def test_a_line_of_few_words_is_the_title_if_the_text_has_them():
    lines = ["comet tails", "rye sourdough", "bicycle chains"]
    assert contents(read({"TI": lines, "AB": ABSTRACTS})) == list(zip(lines, ABSTRACTS, strict=True))


def test_a_tabbed_txt_with_every_cell_in_quotes_is_a_table(save):
    rows = [f'"{title}"\t"{text}"\n' for title, text in zip(["TI", *TITLES], ["AB", *ABSTRACTS], strict=True)]
    assert contents(read_documents(save("saved.txt", "".join(rows)))) == list(zip(TITLES, ABSTRACTS, strict=True))
