"""Trained models as plain data that NumPy alone can run: a few kinds of step, chained or set side by side."""
