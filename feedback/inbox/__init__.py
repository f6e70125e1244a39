"""The owners' inbox: what needs a person, how it is grouped and settled, and what those who asked are told."""
