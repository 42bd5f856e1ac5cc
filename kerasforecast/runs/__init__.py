"""What is stored: run folders, backtests and safe writes."""
