"""The page of `fill --report`."""

from html.parser import HTMLParser
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image

from fewlabel.labeling.page.build import build_page
from fewlabel.labeling.page.cards import card_lists
from filling import HEIGHT, KNOWN, OAK, ROWS, fill, labels

KIND = labels(np.where(OAK, "oak", "fern"))
MARKUP = '"><script>alert(1)</script>{{ 7 * 7 }}'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


def page_of(folder, table, filled, out="out.csv", notes=()):
    return Page(build_page(table, filled, folder / out, folder / "pages/page.html", notes))


def test_the_text_of_users_stays_text_and_the_page_needs_no_other_file(tmp_path):
    kind = labels(np.where(OAK, MARKUP, "fern"))
    columns = {
        "id": [f"{MARKUP}{row}" for row in ROWS],
        f"soil{MARKUP}": np.where(ROWS % 3, MARKUP, "clay"),
        "remark": [f"{MARKUP} a long remark on plant {row} " * 9 for row in ROWS],
        f"kind{MARKUP}": kind,
    }
    table, filled = fill(tmp_path, columns, [f"kind{MARKUP}"], id="id")
    out = "javascript:a #1 <é>.csv"
    page = page_of(tmp_path, table, filled, out, notes=[f"Note: {MARKUP}"])

    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    assert f"Note: {MARKUP}" in page.text
    assert f"{MARKUP} a long remark" in page.text
    assert all(source.startswith("data:") for source in page.values("src"))
    links = page.values("href")
    assert {unquote(link) for link in links if not link.startswith("#")} == {f"../{out}"}
    assert {link[1:] for link in links if link.startswith("#")} <= set(page.values("id"))


@pytest.mark.parametrize(
    "cells",
    [
        KIND,
        labels(np.where(OAK, "oak", None)),
        labels(np.exp(HEIGHT)),
        labels([f"2024-03-{day:02.0f}" for day in HEIGHT + 5]),
        labels([f"{hour:.0f}:30:00" for hour in HEIGHT + 5]),
        labels(np.where(OAK, "tree;tall", np.where(ROWS % 4, "tall", "low;tall"))),
        np.where(ROWS < 3, KIND, None),
        np.where(ROWS < 3, HEIGHT + 0.5, None),
        np.where(OAK, "oak", "fern"),
    ],
    ids=["classes", "positives", "skewed", "dates", "times", "sets", "few classes", "few numbers", "all labelled"],
)
def test_every_column_of_the_output_is_explained(tmp_path, cells):
    table, filled = fill(tmp_path, {"width": ROWS % 7, "y": cells}, ["y"], probabilities=True)
    text = page_of(tmp_path, table, filled).text
    for column in filled.computed:
        assert ("y_probability_…" if "_probability_" in column else column) in text
    assert not {"nan", "nan%", "None", "inf"} & set(text.replace("(", " ").split())


def test_cards_show_the_rows_that_they_name(tmp_path):
    kind = KIND.copy()
    kind[3] = "fern"
    columns = {"plant": [f"old{row}" for row in ROWS], "width": ROWS % 7, "kind": kind}
    new = {"plant": ["new0", "new1", "new2"], "width": [3, 900, 2], "height": [2, 10, 10]}
    table, filled = fill(tmp_path, columns, ["kind"], new)
    lists = {cards.key: cards.cards for cards in card_lists(table, filled.findings[0], 5)}

    assert {card.title: card.item.cells["width"] for card in lists["least_certain"]} == {
        "new0": "3",
        "new1": "900",
        "new2": "2",
    }
    assert lists["novel"][0].title == "new1"
    assert next(iter(lists["novel"][0].item.cells)) == "width"
    doubtful = lists["doubtful"][0]
    assert (doubtful.title, doubtful.facts["Label"], doubtful.facts["Predicted"]) == ("old3", "fern", "oak")
    assert float(doubtful.item.cells["height"]) == HEIGHT[3]


def test_images_and_molecules_are_drawn(tmp_path):
    for row in ROWS:
        Image.fromarray(np.eye(16, dtype=np.uint8)[:: 1 if OAK[row] else -1] * (100 + int(row))).save(
            tmp_path / f"{row}.png"
        )
    columns = {
        "photo": [f"{row}.png" for row in ROWS],
        "smiles": ["C" * (1 + row // 2) + ("O" if OAK[row] else "N") for row in ROWS],
        "kind": KIND,
    }
    table, filled = fill(tmp_path, columns, ["kind"], images=["photo"], image_model="hog")
    sources = [source.partition(";")[0] for source in page_of(tmp_path, table, filled).values("src")]
    assert sources.count("data:image/jpeg") == sources.count("data:image/svg+xml") >= min(30, (~KNOWN).sum())
