"""What a trained well model expects of its inputs. A run stores this as JSON."""

from dataclasses import dataclass, field

from kerasforecast.core.protocol import TensorDoc
from kerasforecast.forecasting.quantiles import QUANTILES, quantile_name
from kerasforecast.wells.algorithms.futures import LEVELS, PERCENTILES, Dependence
from kerasforecast.wells.data import NEW_WELL, Locations, WellColumns


@dataclass(frozen=True)
class WellSchema:
    model: str
    columns: WellColumns
    locations: Locations
    horizon: int
    lookback: int
    relative: bool  # the setting; without it, the model reads no planned injection
    request: list[str]  # the model's inputs
    radius: float | None  # within which wells are linked by distance
    wells: list[str]
    links: int
    gains_from: str | None  # what the links' gains rest on
    injection_ranges: dict[str, list[float]]  # each injector's lowest and highest daily rate
    trained_until: str
    dependence: Dependence = field(default_factory=Dependence)
    input_ranges: dict[str, list[float]] = field(
        default_factory=dict
    )  # each input's lowest and highest month
    months: int | None = None  # how far to forecast unasked, if that is further than the network's horizon

    def tensor_docs(self) -> dict[str, TensorDoc]:
        columns, static, wells = self.columns, self.locations.static_names, self.wells
        hours = f" {columns.days_on!r} is in hours." if columns.full_day > 1 else ""
        ports = {
            "history": TensorDoc(
                f"Each well's monthly values up to the origin, oldest first. NaN is 'not reported'.{hours}",
                columns.inputs,
                axes=("wells", "months", "inputs"),
                facts=[hours.strip()] * bool(hours),
            ),
            "origin": TensorDoc("The last month of the history, as YYYYMM."),
            "plan": TensorDoc(
                "Each well's planned values for the months to come. NaN carries on as at the origin.",
                columns.known,
                axes=("wells", "steps", "known"),
            ),
            "static": TensorDoc(
                "Each well's fixed properties. NaN is 'not known'.", static, axes=("wells", "properties")
            ),
            "links": TensorDoc(
                "The places of two wells on the wells axis, from 0. A row of -1, -1 is padding.",
                ["injector", "producer"],
                axes=("links", "ends"),
            ),
            "distance": TensorDoc(
                "Each link's length, in the training data's unit. NaN is 'not known'.", axes=("links",)
            ),
            "well": TensorDoc(
                'Each well\'s name, or "" for a well that is new to the model.',
                ids={"well": [*wells, NEW_WELL]},
                axes=("wells",),
            ),
        }
        ports[PERCENTILES] = TensorDoc(
            "Further quantiles of each well's monthly volume. Those between them lie on straight lines.",
            [quantile_name(level) for level in LEVELS],
            axes=("wells", "steps", "targets", "levels"),
        )
        for kind, what in QUANTILES.meanings.items():
            by_step = ("steps", "targets")
            ports[kind] = TensorDoc(
                f"The {what} of each well's monthly volume.", columns.targets, axes=("wells", *by_step)
            )
            ports[f"field_{kind}"] = TensorDoc(
                f"The {what} of the field's monthly volume.", columns.targets, axes=by_step
            )
            ports[f"cumulative_{kind}"] = TensorDoc(
                f"The {what} of the field's volume since the origin.", columns.targets, axes=by_step
            )
            ports[f"water_cut_{kind}"] = TensorDoc(
                f"Water / (oil + water) of each well: the {what}, or 0 if it gives neither.",
                axes=("wells", "steps"),
            )
        return ports
