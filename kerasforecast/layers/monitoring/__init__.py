"""The layers by which a sensor model watches its inputs and its own errors."""
