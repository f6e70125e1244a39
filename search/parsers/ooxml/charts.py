"""A chart as its titles and a table of the values that it plots, in the number formats that it shows."""

from collections.abc import Iterator
from dataclasses import dataclass

from search.core.blocks import Block
from search.parsers.elements import Element, attribute, integer, is_on, is_true, name_of, value
from search.parsers.limits import check_text_length
from search.parsers.number_formats import format_cell
from search.parsers.ooxml.text import body_text
from search.parsers.tables import CAPTION_LEVEL, Row, table_blocks
from search.parsers.unread import Omission, Unread

SERIES_PER_TABLE = 64  # bounds the empty cells of a chart with very many short series
_DATE = "yyyy-mm-dd"
_PERCENT = "0.0#%"

Points = dict[int, str]


@dataclass
class _Series:
    name: str
    values: Points
    categories: Points
    category_title: str = ""


def chart_blocks(space: Element, unread: Unread) -> list[Block]:
    chart = _Chart(space, unread)
    title = chart.title(space.find("{*}chart"))
    blocks = [Block("heading", title, CAPTION_LEVEL)] if title else []
    series = [one for one in (*chart.classic_series(), *chart.extended_series()) if one.values]
    used = {one.category_title for one in series}
    blocks += [Block("text", name) for name in chart.axis_titles.values() if name and name not in used]
    if not series:
        unread.add(Omission.GRAPHIC)
    tables: dict[tuple[object, ...], list[_Series]] = {}
    for place, one in enumerate(series):
        tables.setdefault((place // SERIES_PER_TABLE, *one.categories.items()), []).append(one)
    length = 0
    for columns in tables.values():
        for block in _table(columns):
            check_text_length(length := length + len(block.text))
            blocks.append(block)
    return blocks


def _table(columns: list[_Series]) -> list[Block]:
    places = sorted({place for column in columns for place in column.values})
    rows = [
        Row([columns[0].categories.get(place, str(place + 1)), *(column.values.get(place, "") for column in columns)])
        for place in places
    ]
    names = [columns[0].category_title, *(column.name for column in columns)]
    if not any(names):
        return [Block("row", f"{row.cells[0]}: {', '.join(row.filled[1:])}") for row in rows]
    return table_blocks([Row(names, is_header=True), *rows], expect_header=True)


class _Chart:
    def __init__(self, space: Element, unread: Unread) -> None:
        self.space = space
        self.unread = unread
        self.date1904 = is_on(space.find("{*}date1904"))
        area = list(space.iterfind("{*}chart/{*}plotArea/*"))
        self.plots = [plot for plot in area if name_of(plot).endswith("Chart")]
        axes = [axis for axis in area if name_of(axis).endswith(("Ax", "axis"))]
        self.axes = {value(axis, "{*}axId") or axis.get("id", ""): axis for axis in axes}
        self.axis_titles = {
            key: "" if is_on(axis.find("{*}delete")) else self.title(axis) for key, axis in self.axes.items()
        }
        self.axis_formats = {key: _own_format(axis) for key, axis in self.axes.items()}

    def title(self, parent: Element | None) -> str:
        title = None if parent is None else parent.find("{*}title")
        return "" if title is None else body_text(title.find("{*}tx"), self.unread) or _name(title)

    def classic_series(self) -> Iterator[_Series]:
        """Series that the author filtered out are stored apart, as extensions, and so stay out."""
        for plot in self.plots:
            across, up, *_ = [*map(value, plot.iterchildren("{*}axId")), "", ""]
            is_dated = across in self.axes and name_of(self.axes[across]) == "dateAx"
            # An axis rounds its ticks and not the values, so it tells only that they are percentages.
            is_percent = "%" in self.axis_formats.get(up, "") and value(plot, "{*}grouping") != "percentStacked"
            plot_format = _label_format(plot)
            for series in plot.iterchildren("{*}ser"):
                categories = self.points(
                    next(series.iterchildren("{*}cat", "{*}xVal"), None),
                    shown=self.axis_formats.get(across, "") if is_dated or series.find("{*}xVal") is None else "",
                    default=_DATE if is_dated else "",
                )
                values = self.points(
                    next(series.iterchildren("{*}val", "{*}yVal"), None),
                    shown=_label_format(series) or plot_format,
                    default=_PERCENT if is_percent and '"%' not in self.axis_formats[up] else "",
                )
                for place, size in self.points(series.find("{*}bubbleSize")).items():
                    values[place] = f"{values.get(place, '')} ({size})"
                yield _Series(_name(series), values, categories, self.axis_titles.get(across, ""))

    def extended_series(self) -> Iterator[_Series]:
        """Of waterfalls, funnels, treemaps and the other charts that came with Office 2016."""
        sources = {data.get("id"): data for data in self.space.iterfind("{*}chartData/{*}data")}
        for series in self.space.iterfind("{*}chart/{*}plotArea/{*}plotAreaRegion/{*}series"):
            if (
                not is_true(series.get("hidden"))
                and (data := sources.pop(value(series, "{*}dataId"), None)) is not None
            ):
                dimensions = {dimension.get("type"): dimension for dimension in data.iterchildren("*")}
                categories = self.points(dimensions.pop("cat", None))
                shown = _own_format(series.find("{*}dataLabels"))
                values = self.points(next(iter(dimensions.values()), None), shown)
                yield _Series(_name(series), values, categories)

    def points(self, source: Element | None, shown: str = "", default: str = "") -> Points:
        """The format is `shown`, or else that of the cells, or else `default`. Groups of categories go in front."""
        if source is None:
            return {}
        is_numeric = name_of(source) == "numDim" or next(source.iter("{*}numCache", "{*}numLit"), None) is not None
        levels = []
        for level in list(source.iter("{*}lvl")) or [source]:
            stored = level.get("formatCode") or level.findtext(".//{*}formatCode", "")
            points = {}
            for point in level.iter("{*}pt"):
                text = point.findtext("{*}v", point.text or "")
                formats = (shown, point.get("formatCode"), stored, default)
                code = next((code for code in formats if code and code.lower() != "general"), None)
                points[integer(point.get("idx"))] = self.number(text, code) if is_numeric else text
            levels.append(points)
        return _grouped(levels)

    def number(self, text: str, number_format: str | None) -> str:
        try:
            number = float(text)
        except ValueError:  # #N/A, where the chart shows nothing
            return "" if text.startswith("#") else text
        return format_cell(number, number_format, self.date1904)


def _grouped(levels: list[Points]) -> Points:
    """The innermost level is stored first, and an outer one only where its group starts."""
    labels, *outer = levels
    for level in outer:
        group, length = "", 0
        for place in sorted(labels.keys() | level.keys()):
            group = level.get(place) or group
            labels[place] = f"{group} {labels.get(place, '')}".strip()
            check_text_length(length := length + len(labels[place]) + 1)
    return labels


def _name(parent: Element) -> str:
    return " ".join(cell.text or "" for cell in parent.iterfind("{*}tx//{*}v"))


def _own_format(parent: Element | None) -> str:
    """A number format that overrides that of the cells."""
    number_format = None if parent is None else parent.find("{*}numFmt")
    return "" if is_true(attribute(number_format, "sourceLinked")) else attribute(number_format, "formatCode")


def _label_format(parent: Element) -> str:
    """A format of labels that show each slice's share does not apply to its value."""
    labels = parent.find("{*}dLbls")
    if labels is None or not is_on(labels.find("{*}showVal")) or is_on(labels.find("{*}showPercent")):
        return ""
    return _own_format(labels)
