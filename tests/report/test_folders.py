from bs4 import BeautifulSoup

from webclust.nodes import Node
from webclust.records import Document
from webclust.report.folders import folder_view


def test_folders_nest_and_leftovers_are_visible():
    documents = [Document(str(number), f"title {number}") for number in range(5)]
    inner = (Node(1, "red", (0, 1, 2)), Node(2, "green", (2, 3)))
    page = BeautifulSoup(folder_view([Node(0, "fruit", (0, 1, 2, 3), inner)], documents, most=2), "lxml")
    assert [name.text for name in page.select("div > details > summary")] == ["fruit (4)", "In no cluster (1)"]
    assert [entry.text for entry in page.select("details details")[0].select("li")] == [
        "title 0",
        "title 1",
        "and 1 more",
    ]
    assert page.select("div > details")[1].li.text == "title 4"


def test_text_stays_text_and_only_web_links_are_links():
    title = "<script>x</script> $5 & $6"
    documents = [Document("a", title, url="javascript:x"), Document("b", "b", title, url='https://example.org/?a="$1')]
    page = BeautifulSoup(folder_view([Node(0, title, (0, 1))], documents), "lxml")
    assert not page.script
    assert page.text.count(title) == 3
    assert [link["href"] for link in page.select("a")] == [documents[1].url]
