"""Measurements that run in the environment of kerasforecast."""
