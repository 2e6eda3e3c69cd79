"""Tells real obstacles from phantom returns in a laser scan, and keeps learning to."""
