"""Chinese word segmentation, for comparing questions. Search itself uses characters and bigrams."""

from search.text.language import is_chinese

PLACE = "ns"
PROPER_NOUNS = (PLACE, "nr", "nrt", "nt", "nz")  # places, people, organisations and other names


def tagged_words(text: str) -> list[tuple[str, str]]:
    """Each with its part of speech. There are none in a text that is not Chinese."""
    if not is_chinese(text):
        return []
    import rjieba  # its dictionary takes 40 MB

    return list(rjieba.tag(text))
