"""Pins, exclusions, corrected plans and verified answers: how they are made, matched to questions and kept right."""
