"""Bags in; a result bag, tables and a report out."""
