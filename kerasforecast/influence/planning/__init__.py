"""Choosing a set of nodes: to start a spread from, or to immunise."""
