"""Rank the nodes of a directed network by their influence."""
