"""Hyperparameter search, and the comparison of the winners.

A `Schedule` hands out assignments, first each model's trials and then its winner's seeds. They are
trained here or by keras-tuner workers, and each outcome is a file in the search folder.
"""
