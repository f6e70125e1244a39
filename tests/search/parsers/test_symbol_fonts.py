import pytest

from search.parsers.typography.symbol_fonts import symbol_text


@pytest.mark.parametrize(
    ("stored", "font", "shown"),
    [
        ("40 m", "Symbol", "40 μ"),
        ("\uf0b3\uf035\uf0b0", "symbol", "≥5°"),
        ("\uf0fc", "Wingdings", "✓"),
        ("40 m", "Segoe UI Symbol", "40 m"),
        ("微", "Symbol", "微"),
    ],
)
def test_text_is_what_its_font_draws(stored, font, shown):
    assert symbol_text(stored, font) == shown
