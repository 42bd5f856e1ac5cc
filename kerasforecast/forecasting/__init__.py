"""What the forecasts of sensors and wells share: quantiles, their calibration, scores, table and plots."""
