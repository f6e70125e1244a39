"""Thin views: check permission, validate, call one function, render."""
