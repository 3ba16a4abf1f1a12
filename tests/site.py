"""A generated site: sections of two topics each, on one template, in made-up words."""

import random
from itertools import product

import pandas as pd

MENU = "Home Contact Privacy Subscribe Newsletter Archive\nLogin Basket Checkout Delivery Returns Voucher"
_WORDS = ["".join(parts) for parts in product(["br", "kl", "dr", "pl", "gr", "zv"], "aiou", "kmpz", "aiou", "kmpz")]
random.Random(0).shuffle(_WORDS)


def pages(sections=(0, 1, 2), each=24, seed=0):
    """A table of pages. A page has words of its topic, of its section, and of no topic."""
    draw, rows = random.Random(seed), []
    for section, number in product(sections, range(each)):
        start = 100 + 120 * section
        broad, narrow = _WORDS[start : start + 40], _WORDS[start + 40 * (1 + number % 2) :][:40]
        words = draw.choices(broad, k=50) + draw.choices(narrow, k=35) + draw.choices(_WORDS[:100], k=15)
        rows.append(
            {
                "id": f"s{section}-{seed}-{number}",
                "title": f"{draw.choice(narrow)} {draw.choice(broad)} | Example Site",
                "text": f"{MENU}\n{' '.join(draw.sample(words, len(words)))}",
                "url": f"https://example.org/blog/part{section}/{seed}-{number}.html",
                "traffic": draw.randrange(1000),
                "date": f"2024-0{1 + section}-{1 + number % 28:02}",
            }
        )
    return pd.DataFrame(rows)


def triples(sections=(0, 1, 2), each=12):
    table = pages(sections, each)
    rows = [
        (f"u{row.id[1]}{n % 4}", row.url, tag)
        for row in table.itertuples()
        for n, tag in enumerate(row.text.split()[-25:])
    ]
    return pd.DataFrame(rows, columns=["user", "resource", "tag"])
