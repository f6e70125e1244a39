"""The citation check's real models."""

from functools import cache

from benchmarks.citations import judges_for

english, multilingual = cache(lambda: judges_for(False)), cache(lambda: judges_for(True))
