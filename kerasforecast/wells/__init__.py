"""Forecasts for every well of a waterflood."""
