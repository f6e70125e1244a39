import pytest

from tests.search.parsers.builders import texts
from tests.search.parsers.pdf_builders import make_raw_pdf

SHOWN = "BT /F1 11 Tf 72 700 Td (The ferry leaves at nine.) Tj ET"
LINE = "BT /F1 11 Tf 72 600 Td (Bids start at 900.) Tj ET"
BOX = "60 590 200 30 re"


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(f"3 Tr {LINE}", id="invisible"),
        pytest.param(f"1 g {LINE}", id="white on white"),
        pytest.param(f"0 0 1 rg {BOX} f {LINE}", id="blue on blue"),
        pytest.param(f"{LINE} {BOX} f", id="blacked out"),
        pytest.param(f"{LINE} 1 g {BOX} f", id="whited out"),
        pytest.param(f"0 0 10 10 re W n {LINE}", id="clipped"),
        pytest.param(f"1 0 0 1 700 0 cm {LINE}", id="off the page"),
        pytest.param(f"/OC /Off BDC {LINE} EMC", id="on a layer that is off"),
        pytest.param(f"1 0 0 1 0 100 cm /OC /Off BDC {LINE} EMC", id="on such a layer, over other text"),
        pytest.param(f"1 0 0 1 0 100 cm 3 Tr {LINE}", id="invisible, over other text"),
        pytest.param(LINE.replace("11 Tf", "0.2 Tf"), id="too small to see"),
    ],
)
def test_hidden_text_is_left_out(content):
    assert texts("a.pdf", make_raw_pdf(f"{SHOWN} {content}")) == ["The ferry leaves at nine."]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(f"{BOX} f 1 g {LINE}", id="white on black"),
        pytest.param(f"0.8 g {LINE}", id="pale"),
        pytest.param(f"1 1 0 rg {BOX} f 0 g {LINE}", id="highlighted"),
        pytest.param(f"1 Tr {LINE}", id="outlined"),
        pytest.param(f"7 Tr {LINE} {BOX} f", id="a stencil for a fill"),
        pytest.param(f"/OC /On BDC {LINE} EMC", id="on a layer that is on"),
        pytest.param(LINE.replace("11 Tf", "4 Tf"), id="small print"),
    ],
)
def test_text_that_shows_is_kept(content):
    assert texts("a.pdf", make_raw_pdf(f"{SHOWN} {content}")) == ["The ferry leaves at nine.", "Bids start at 900."]
