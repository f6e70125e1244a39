"""One module a page. Each checks access, validates, calls one action and renders."""
