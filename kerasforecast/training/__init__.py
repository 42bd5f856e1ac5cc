"""What every task shares: the protocol, the fit loop, splits, metrics and quantiles."""
