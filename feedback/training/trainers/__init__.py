"""One module for each part of a release that can be trained."""
