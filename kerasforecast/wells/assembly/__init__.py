"""The saved model's wiring. Importing this registers the layers that only wells have."""

from kerasforecast.wells.assembly import futures, phase_features, volumes  # noqa: F401
