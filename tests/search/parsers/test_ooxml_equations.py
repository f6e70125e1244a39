import pytest

from tests.search.parsers.builders import strict, texts
from tests.search.parsers.office_builders import paragraph, shape, slide_paragraph, slides_file, word_file


def math(text):
    return text if text.startswith("<") else f"<m:r><m:t>{text}</m:t></m:r>"


def construct(name, settings="", **arguments):
    content = "".join(f"<m:{key}>{math(text)}</m:{key}>" for key, text in arguments.items())
    return f"<m:{name}><m:{name}Pr>{settings}</m:{name}Pr>{content}</m:{name}>"


QUARTERS = construct("f", num="3", den="4")
EQUATIONS = {
    "3/4": QUARTERS,
    "1 3/4": math("1") + QUARTERS,
    "3/4 5": QUARTERS + math("5"),
    "(a+b)/(2c)": construct("f", num="a+b", den="2c"),
    "1/(3/4)": construct("f", num="1", den=QUARTERS),
    "10⁻⁶": construct("sSup", e="10", sup="−6"),
    "2^(n+1)": construct("sSup", e="2", sup="n+1"),
    "(3/4)²": construct("sSup", e=QUARTERS, sup="2"),
    "x₁²": construct("sSubSup", e="𝑥", sub="1", sup="2"),
    "√2": construct("rad", '<m:degHide m:val="1"/>', deg="", e="2"),
    "2 ³√(x+1)": math("2") + construct("rad", deg="3", e="x+1"),
    "∑_(i=1)^n i": construct("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="n", e="i"),
    "|x|": construct("d", '<m:begChr m:val="|"/><m:endChr m:val="|"/>', e="x"),
    "sin x": construct("func", fName="sin", e="x"),
    "1, 2; 3, 4": "<m:m>{}</m:m>".format(
        "".join(f"<m:mr><m:e>{math(a)}</m:e><m:e>{math(b)}</m:e></m:mr>" for a, b in ("12", "34"))
    ),
}


@pytest.mark.parametrize("shown", EQUATIONS)
def test_an_equation_in_word_keeps_its_value(shown):
    data = word_file(paragraph("Use ", f"<m:oMath>{EQUATIONS[shown]}</m:oMath>", " here."))
    assert texts("a.docx", data) == texts("a.docx", strict(data)) == [f"Use {shown} here."]


@pytest.mark.parametrize("shown", EQUATIONS)
def test_a_slide_s_box_with_an_equation_is_read_once_with_its_words(shown):
    box = shape(slide_paragraph("Use ", f"<a14:m><m:oMath>{EQUATIONS[shown]}</m:oMath></a14:m>", " here."))
    both = f"""<mc:AlternateContent><mc:Choice Requires="a14">{box}</mc:Choice>
        <mc:Fallback>{shape(slide_paragraph("A picture of it"))}</mc:Fallback></mc:AlternateContent>"""
    assert texts("a.pptx", slides_file(both)) == [f"Use {shown} here."]


def test_an_equation_stays_apart_from_the_figure_before_it():
    data = word_file(paragraph("Add 2", f"<m:oMath>{QUARTERS}</m:oMath>", " cups."))
    assert texts("a.docx", data) == ["Add 2 3/4 cups."]
