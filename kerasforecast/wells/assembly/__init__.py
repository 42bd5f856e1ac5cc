"""The saved model's wiring. Importing this registers the layers that only wells have."""

from kerasforecast.wells.assembly import features, link_ids, volumes  # noqa: F401
