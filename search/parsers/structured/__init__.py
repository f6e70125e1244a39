"""JSON, YAML and XML: nested data, read by its key paths, and the kinds of XML that hold prose."""
