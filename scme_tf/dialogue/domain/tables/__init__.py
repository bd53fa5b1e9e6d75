"""Reads a table as people save it."""
