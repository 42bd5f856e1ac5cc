"""A regular package, so that it is found before the `tests` that Spektral 1.2.0 installs."""
