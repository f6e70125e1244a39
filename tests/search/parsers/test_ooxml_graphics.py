import pytest
from PIL import Image, ImageDraw

from tests.search.parsers.builders import strict, texts
from tests.search.parsers.office_builders import in_both, part, png, root, slide_paragraph, unread


def shown(graphic, related):
    """What Word files and presentations, strict or not, all read from the graphic."""
    files = in_both(graphic, related)
    first, *others = [texts(name, form) for name, data in files for form in (data, strict(data))]
    assert others == [first] * 3
    return first[1:]


def listed(graphic, related=None):
    in_word, on_slide = (unread(name, data) for name, data in in_both(graphic, related))
    assert in_word == on_slide
    return in_word


def points(tag, values, number_format=None):
    content = "".join(f'<c:pt idx="{n}"><c:v>{v}</c:v></c:pt>' for n, v in enumerate(values) if v is not None)
    if number_format is None:
        return f"<c:{tag}><c:strRef><c:strCache>{content}</c:strCache></c:strRef></c:{tag}>"
    cache = f"<c:numCache><c:formatCode>{number_format}</c:formatCode>{content}</c:numCache>"
    return f"<c:{tag}><c:numRef>{cache}</c:numRef></c:{tag}>"


def chart(categories, values, axes="", settings="", title=""):
    series = f"<c:ser>{points('tx', ['Sales'])}{categories}{values}</c:ser>"
    plot = f'<c:plotArea><c:lineChart>{series}<c:axId val="1"/><c:axId val="2"/></c:lineChart>{axes}</c:plotArea>'
    title = title and f"<c:title><c:tx><c:rich>{slide_paragraph(title)}</c:rich></c:tx></c:title>"
    space = root("c:chartSpace", f"{settings}<c:chart>{title}{plot}</c:chart>")
    return '<c:chart r:id="chart"/>', {"chart": ("chart", part("charts/chart1.xml", space))}


@pytest.mark.parametrize(
    ("number_format", "axes", "settings", "label"),
    [
        ("m/d/yyyy", "", "", "2024-01-31"),
        ("General", '<c:dateAx><c:axId val="1"/></c:dateAx>', "", "2024-01-31"),
        ("m/d/yyyy", '<c:dateAx><c:axId val="1"/><c:numFmt formatCode="mmm yyyy"/></c:dateAx>', "", "Jan 2024"),
        ("m/d/yyyy", "", '<c:date1904 val="1"/>', "2028-02-01"),
        ("General", "", "", "45322"),
    ],
)
def test_a_chart_s_dates_are_dates(number_format, axes, settings, label):
    graphic = chart(points("cat", [45322], number_format), points("val", [12.0], "General"), axes, settings)
    assert shown(*graphic) == [f"{label}; Sales: 12"]


def test_a_chart_s_values_keep_their_format_and_their_category_past_a_gap():
    graphic = chart(points("cat", ["Oslo", "Lima", "Pune"]), points("val", [0.25, None, 0.5], "0%"), title="Shares")
    assert shown(*graphic) == ["Shares", "Oslo; Sales: 25%", "Pune; Sales: 50%"]


def test_grouped_categories_carry_their_group():
    level = '<c:lvl><c:pt idx="0"><c:v>{}</c:v></c:pt><c:pt idx="{}"><c:v>{}</c:v></c:pt>{}</c:lvl>'.format
    levels = level("H1", 1, "H2", '<c:pt idx="2"><c:v>H1</c:v></c:pt>') + level("2023", 2, "2024", "")
    graphic = chart(f"<c:cat>{levels}</c:cat>", points("val", [1, 2, 3], "0"))
    assert shown(*graphic) == ["2023 H1; Sales: 1", "2023 H2; Sales: 2", "2024 H1; Sales: 3"]


def test_a_waterfall_chart_is_read():
    data = """<cx:strDim type="cat"><cx:lvl><cx:pt idx="0">Rent</cx:pt></cx:lvl></cx:strDim>
        <cx:numDim type="val"><cx:lvl formatCode="#,##0"><cx:pt idx="0">-1200</cx:pt></cx:lvl></cx:numDim>"""
    content = f"""<cx:chartData><cx:data id="0">{data}</cx:data></cx:chartData><cx:chart><cx:plotArea>
        <cx:plotAreaRegion><cx:series><cx:dataId val="0"/></cx:series></cx:plotAreaRegion></cx:plotArea></cx:chart>"""
    related = {"chart": ("chartEx", part("charts/chartEx1.xml", root("cx:chartSpace", content)))}
    assert shown('<cx:chart r:id="chart"/>', related) == ["Rent: -1,200"]


def test_smartart_is_read_in_the_order_of_its_outline():
    nodes = "".join(
        f'<dgm:pt modelId="{text}"><dgm:t>{slide_paragraph(text)}</dgm:t></dgm:pt>' for text in ("Pay", "Sign", "Ask")
    )
    links = "".join(
        f'<dgm:cxn srcId="{parent}" destId="{child}" srcOrd="{place}"/>'
        for parent, child, place in [("top", "Pay", 1), ("Ask", "Sign", 0), ("top", "Ask", 0), ("Sign", "Ask", 0)]
    )
    model = f'<dgm:ptLst>{nodes}<dgm:pt modelId="top" type="doc"/></dgm:ptLst><dgm:cxnLst>{links}</dgm:cxnLst>'
    related = {"model": ("diagramData", part("diagrams/data1.xml", root("dgm:dataModel", model)))}
    assert shown('<dgm:relIds r:dm="model"/>', related) == ["Ask", "Sign", "Pay"]


@pytest.mark.parametrize(
    ("crop", "words"), [("", "96 jars of honey Cost price 40"), ('<a:srcRect b="50000"/>', "96 jars of honey")]
)
def test_a_scan_is_read_without_what_is_cropped_off_it(crop, words):
    scan = Image.new("RGB", (400, 160), "white")
    ImageDraw.Draw(scan).multiline_text((20, 20), "96 jars of honey\nCost price 40", "black", font_size=32, spacing=50)
    for name, data in in_both(f'<a:blip r:embed="scan"/>{crop}', {"scan": ("image", part("media/a.png", png(scan)))}):
        assert " ".join(texts(name, data)) == f"Intro. {words}"


def test_a_hidden_graphic_stays_out():
    graphic, related = chart(points("cat", ["Oslo"]), points("val", [1], "0"))
    assert shown(f'<wp:docPr hidden="1"/>{graphic}', related) == []


@pytest.mark.parametrize(
    ("graphic", "kind"),
    [
        ('<a:blip r:embed="vector"/>', "Pictures"),
        ('<a:blip r:link="elsewhere"/>', "Linked pictures and files"),
        ('<c:chart r:id="missing"/>', "Charts and diagrams"),
        ('<a:videoFile r:link="film"/>', "Audio and video recordings"),
        ('<a:graphicData uri="http://schemas.openxmlformats.org/presentationml/2006/ole"/>', "Embedded objects"),
    ],
)
def test_a_graphic_that_cannot_be_read_is_listed(graphic, kind):
    related = {"vector": ("image", part("media/a.emf", b"\x01\0\0\0"))}
    assert listed(graphic, related) == [f"{kind} that were not read: 1."]
