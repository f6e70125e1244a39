"""Measure configurations of the real pipeline on a labelled data set."""
