import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.text.shingles import overlap, sample, shingles


def prose(seed, words):
    return " ".join(map(str, random.Random(seed).choices(range(5000), k=words)))


def compared(one, other):
    return overlap(sample(shingles(one)), shingles(other))


@settings(derandomize=True, deadline=None, database=None)
@given(st.text())
def test_every_text_is_just_like_itself(text):
    assert compared(text, text).resemblance == 1


def test_case_punctuation_and_wrapping_make_no_difference():
    assert compared("Pay is due on Friday, 年终奖金另计。", "PAY is due\non friday 年终奖金\n另计").resemblance == 1


@pytest.mark.parametrize("words", [100, 50_000])
def test_a_sample_estimates_the_overlap(words):
    first, second, third = (prose(seed, words) for seed in range(3))
    common = compared(f"{first} {second}", f"{second} {third}")
    assert common.resemblance == pytest.approx(1 / 3, abs=0.04)
    assert common.containment == pytest.approx(1 / 2, abs=0.04)
    assert compared(f"{first} {second}", second).containment == 1
    assert compared(first, third).shared <= 1


def test_a_short_excerpt_of_a_long_text_is_found():
    excerpt = prose(1, 100)
    common = compared(f"{prose(0, 100_000)} {excerpt}", excerpt)
    assert common.containment == 1 and common.shared >= 5
