import re
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from webclust.text.punctuation import cut_up

LETTER = "[a-z3é北𠀀\u0301]"
STOP = re.compile(f"[.\n😀\ud800]|[-’](?!{LETTER})|&(?!{LETTER}|[ \t])|(?<=北)[ \t]")


@given(st.lists(st.lists(st.sampled_from("ab3é北𠀀\u0301 \t.\n😀\ud800-’&"), max_size=12), max_size=5))
def test_it_agrees_with_regular_expressions(characters):
    texts = ["".join(own) + "\n" for own in characters]
    with patch("webclust.text.punctuation._TEXTS_AT_A_TIME", 2):
        pieces = cut_up(texts)
    text = "".join(texts)
    runs = list(re.finditer(f"{LETTER}+", text))
    assert [pieces.runs[number] for number in pieces.numbers] == [run[0] for run in runs]
    assert pieces.starts.tolist() == [run.start() for run in runs]
    assert pieces.stops.tolist() == [stop.start() for stop in STOP.finditer(text)]
