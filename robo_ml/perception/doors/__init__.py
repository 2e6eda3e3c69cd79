"""Doors: a belief over wall, closed and open for each listed door, and discovery of the others."""
