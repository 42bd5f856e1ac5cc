"""What a sensor model's inputs and outputs mean, for the clients of its export."""

from kerasforecast.core.protocol import TensorDoc
from kerasforecast.forecasting.distribution import LEVELS
from kerasforecast.forecasting.quantiles import quantile_name
from kerasforecast.forecasting.table import CHANCE_ABOVE, STATUS
from kerasforecast.sensors.inputs.schema import InputSchema


def tensor_docs(schema: InputSchema) -> dict[str, TensorDoc]:
    steps = f"step {schema.horizon}" if len(schema.steps) == 1 else f"steps 1 to {schema.horizon}"
    return _inputs(schema, steps) | _outputs(schema, f"{steps} ahead")


def _inputs(schema: InputSchema, steps: str) -> dict[str, TensorDoc]:
    past = f"The last {schema.history} steps ({schema.clock}), oldest first"
    ahead = f"The next {schema.horizon} steps"
    fewer = " If you have fewer, put blanks first." * bool(schema.memory)
    meanings = {
        "readings": f"{past}, in your units. NaN is a blank.{fewer}",
        "categories": f'{past}. "" is a blank.',
        "known": f"{ahead} of the columns that are known ahead.",
        "known_categories": f"{ahead} of the labels that are known ahead.",
        "static": "Values that are fixed for the series.",
        "static_categories": "Labels that are fixed for the series.",
    }
    ports = {
        name: TensorDoc(
            meanings[name],
            names,
            {n: schema.labels[n] for n in names if n in schema.labels},
            facts=[f"({schema.clock})"] * meanings[name].startswith(past),
        )
        for name, names in schema.inputs.items()
    }
    if schema.series:
        ports["series"] = TensorDoc(
            'The series. "" is one that was not trained on.', ids={"series": schema.series}
        )
    if schema.batch_length:
        ports["age"] = TensorDoc("How many rows of the batch came before the last row of readings.")
    if schema.calendar:
        of = (
            f"each row of readings and then of the next {schema.horizon} steps"
            if schema.memory
            else f"{steps} ahead"
        )
        ports["times"] = TensorDoc(f"The local wall-clock time of {of}, as seconds since 1970.")
    return ports


def _outputs(schema: InputSchema, steps: str) -> dict[str, TensorDoc]:
    targets = schema.columns.targets
    ports = {
        name: TensorDoc(f"The {text} for {steps}, in your units.", targets, facts=[steps])
        for name, text in schema.quantiles.meanings.items()
    }
    if schema.above is not None:
        limit = f"above {schema.above:.15g}"
        ports[CHANCE_ABOVE] = TensorDoc(
            f"The chance of being {limit}, for {steps}.", targets, facts=[limit, steps]
        )
    if schema.memory:
        ports["quantiles"] = TensorDoc(
            f"The whole distribution for {steps}. Between levels, it is linear in the level's logit.",
            [quantile_name(level) for level in LEVELS],
            axes=("steps", "targets"),
            facts=[steps],
        )
        ports[STATUS] = TensorDoc(
            '"ok", or what is doubtful in the forecast, in words joined by spaces.', targets
        )
        ports["input_status"] = TensorDoc('"ok", or what is wrong with a column.', schema.inputs["readings"])
    return ports
