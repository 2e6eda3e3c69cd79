"""Terrain: surfaces discovered from vibration and touch."""
