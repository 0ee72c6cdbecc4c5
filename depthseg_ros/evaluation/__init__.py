"""Scoring a model on datasets and bags."""
