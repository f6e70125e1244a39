"""What the readers of .doc, .ppt, RTF and OpenDocument share: runs, paragraphs, fields, lists and grids."""
