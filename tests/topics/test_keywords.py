import numpy as np
from scipy import sparse

from webclust.topics.keywords import keywords


def test_keywords_are_what_members_share_and_others_lack():
    terms = ["music", "jazz", "sax", "typo", "punk"]
    rows = [[0.5, 0.6, 0.3, 0.9, 0, 1], [0.5, 0.6, 0.3, 0, 0, 1], [0.5, 0, 0, 0, 0.7, 0], [0.5, 0, 0, 0, 0.7, 0]]
    found = keywords(sparse.csr_array(np.array(rows)), terms, [[0, 1], [2, 3], []])
    assert found == [["jazz", "sax", "typo"], ["punk"], []]


def test_a_chinese_word_stands_for_its_characters():
    rows = sparse.csr_array(np.array([[0.9, 0.9, 0.5, 0.4]] * 2))
    assert keywords(rows, ["房", "价", "房价", "猫"], [[0, 1]]) == [["房价", "猫"]]
