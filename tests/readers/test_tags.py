import json

import pandas as pd
import pytest

from webclust import InputError, read_tags

TRIPLES = [["7", "a", "café"], ["7", "a", "web design"], ["8", "b", "null"]]
FRAME = pd.DataFrame(TRIPLES, columns=["user", "resource", "tag"])
LISTS = pd.DataFrame({"User ID": [7, 8], "URL": ["a", "b"], "Tags": [["café", "web design"], ["null"]]})
SAVED = {
    "a.csv": FRAME.to_csv(index=False),
    "order.tsv": FRAME[["tag", "user", "resource"]].to_csv(sep="\t"),
    "chinese.csv": FRAME.set_axis(["用户", "网址", "标签"], axis=1).to_csv(index=False).encode("utf-8-sig"),
    "a.jsonl": FRAME.to_json(orient="records", lines=True),
    "a.parquet.gzip": FRAME.astype({"user": float, "tag": "category"}).to_parquet(),
    "lists.parquet": LISTS.to_parquet(),
    "lists.json": LISTS.to_json(orient="records"),
    "printed-lists.csv": LISTS.to_csv(index=False),
    "joined.csv": 'user,url,tags\n7,a,"café, web design"\n8,b,null',
}
HETREC = {
    "h/user_taggedartists.dat": "userID\tartistID\ttagID\tday\r\n7\t1\t10\t1\r\n8\t2\t11\t1\r\n8\t2\t99\t1\r\n",
    "h/user_taggedartists-timestamps.dat": "userID\tartistID\ttagID\ttimestamp\r\n7\t1\t10\t1\r\n",
    "h/tags.dat": "tagID\ttagValue\r\n10\tcanción española\r\n11\tmúsica\r\n".encode("latin-1"),
    "h/artists.dat": "id\tname\turl\r\n1\tBjörk\tu\r\n",
    "h/user_friends.dat": "userID\tfriendID\r\n7\t8\r\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same(save, name):
    triples = read_tags(save(name, SAVED[name]))
    pd.testing.assert_frame_equal(triples, FRAME)
    assert (triples.attrs["skipped"], triples.attrs["titles"]) == ([], {})


@pytest.mark.parametrize(("form", "inner"), [("set", ""), ("set.zip", ""), ("set", "h/user_taggedartists.dat")])
def test_hetrec(pack, form, inner):
    triples = read_tags(pack(form, HETREC) / inner)
    assert triples.to_numpy().tolist() == [["7", "1", "canción española"], ["8", "2", "música"], ["8", "2", "99"]]
    assert (triples.attrs["titles"], len(triples.attrs["skipped"])) == ({"1": "Björk"}, 2)


def test_incomplete_rows_are_listed(save):
    triples = read_tags(save("a.csv", "user,url,tag\n1,a,x\n1,a,\n,b,y\n1,,z\n"))
    assert len(triples) == 1
    assert triples.attrs["skipped"] == [
        ("a.csv, line 3", "no tag"),
        ("a.csv, line 4", "no user"),
        ("a.csv, line 5", "no resource"),
    ]


def test_an_accent_is_one_character_however_it_was_typed(save):
    assert set(read_tags(save("a.csv", "user,url,tag\n1,a,caf\xe9\n1,b,cafe\u0301"))["tag"]) == {"café"}


def test_an_unknown_user_column_is_not_taken_for_one_user(save):
    path = save("a.csv", "who,ISBN,tag\n7,a,x\n")
    with pytest.raises(InputError, match="no 'user' column among 'who'"):
        read_tags(path, columns={"resource": "isbn"})
    assert read_tags(path, columns={"user": "who", "resource": "isbn"}).to_numpy().tolist() == [["7", "a", "x"]]


@pytest.mark.parametrize("table", ["url,class\na,x\n", "a\tx\n", "thing;kind\na;x\nc;y\n", "genre,year,id\nx,1999,a"])
def test_classes_from_a_second_file(save, table):
    triples = read_tags(save("a.csv", SAVED["a.csv"]), classes=save("second.csv", table))
    assert triples["class"].fillna("").tolist() == ["x", "x", ""]


def test_classes_from_a_column_a_mapping_or_a_file_beside_the_triples(save, pack):
    column = read_tags(save("c.csv", "user,url,tag,class\n7,a,s,x\n7,a,t,\n8,b,s,y\n8,b,t,z\n"))
    assert column["class"].fillna("").tolist() == ["x", "x", "", ""]
    assert column.attrs["skipped"] == [("b", "has several classes, so it is given none")]
    folder = pack("set", HETREC | {"h/labels_2.tsv": "artistID\tlabel\n1\tpop\n2\tfolk\n"})
    assert read_tags(folder)["class"].tolist() == ["pop", "folk", "folk"]
    assert read_tags(folder, classes={1: "a", 2: "b"})["class"].tolist() == ["a", "b", "b"]
    with pytest.raises(InputError, match="gives no resource a class"):
        read_tags(folder, classes={"elsewhere": "a"})
    with pytest.raises(InputError, match="gives no resource a class"):
        read_tags(pack("set", {"h/labels_2.tsv": "artistID\tlabel\nelsewhere\tpop\n"}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("me.html", '<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="http://e.org" TAGS="tea,hot">Oolong</A></DL>'),
        (
            "me.html",
            '<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><H3>tea</H3><DL><H3>hot</H3><DL><A HREF="http://e.org">Oolong</A>',
        ),
        (
            "a.xml",
            '<?xml version="1.0"?><posts user="me"><post href="http://e.org" description="Oolong" tag="tea hot"/>',
        ),
        ("a.json", json.dumps([{"href": "http://e.org", "description": "Oolong", "extended": "", "tags": "tea hot"}])),
    ],
    ids=["tags", "folders", "delicious", "pinboard"],
)
def test_bookmark_exports(save, name, content):
    triples = read_tags(save(name, content))
    assert triples.to_numpy().tolist() == [["me", "http://e.org", "tea"], ["me", "http://e.org", "hot"]]
    assert triples.attrs["titles"] == {"http://e.org": "Oolong"}


def test_movielens_equals_a_join_in_pandas(reference):
    folder = reference / "hetrec-movielens"
    rows = pd.read_csv(folder / "user_taggedmovies.dat", sep="\t", dtype=str)
    classes = pd.read_csv(folder / "labels_8genres.tsv", sep="\t", dtype=str)
    joined, triples = rows.merge(classes, how="left"), read_tags(folder)
    assert triples[["user", "resource", "class"]].equals(
        joined[["userID", "movieID", "label"]].set_axis(["user", "resource", "class"], axis=1)
    )
    assert triples["tag"][1] == "want to own"


def test_tags_keep_their_names_though_a_few_are_in_another_encoding(pack):
    names = b"id\tvalue\n1\tjazz\n" + "2\tcafé\n".encode() * 3 + "3\tniño\n".encode("cp1252") * 3
    folder = pack("hetrec", {"tags.dat": names, "user_taggedartists.dat": "userID\tartistID\ttagID\n7\t8\t1\n"})
    assert read_tags(folder)["tag"].tolist() == ["jazz"]
