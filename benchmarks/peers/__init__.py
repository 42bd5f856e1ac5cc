"""Measurements that run in the peers' own environment, where kerasforecast is not installed."""
