"""What the forecasts of sensors and wells share: options, quantiles, calibration, scores and plots."""
