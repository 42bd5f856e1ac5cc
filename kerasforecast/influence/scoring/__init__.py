"""Scores, baselines, explanations and plots."""
