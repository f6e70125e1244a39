"""What the readers of word processors' files and of slides share: paragraphs, fields, lists and grids."""
