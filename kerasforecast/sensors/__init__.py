"""Forecasting a plant's readings."""
