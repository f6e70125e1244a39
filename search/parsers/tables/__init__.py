"""Turns a grid of cells, from any format, into rows that carry their header."""

from search.parsers.tables.blocks import CAPTION_LEVEL, table_blocks
from search.parsers.tables.cells import is_value
from search.parsers.tables.rows import Cells, Row
from search.parsers.tables.splitting import starts_table

__all__ = ["CAPTION_LEVEL", "Cells", "Row", "is_value", "starts_table", "table_blocks"]
