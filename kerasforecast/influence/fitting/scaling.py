"""How features and labels are scaled, worked out from the nodes whose labels are known.

A label takes one of four forms, of which the network and the linear path learn only `f`:

    plain     f
    log       unit * sinh(f)        for heavy tails, of either sign
    outbreak  1 + spread * exp(f)   a correction to the estimate in `spread.py`; 1 for a node with no out-edge
    per-edge  in_degree * f         the mean weight of an edge; 0 for a node with no in-edge
"""

from dataclasses import dataclass

import numpy as np

from kerasforecast.core.protocol import Settings
from kerasforecast.errors import InputError
from kerasforecast.influence.fitting.linear import Ridge, fit_ridge
from kerasforecast.influence.inputs.attributes import ATTRIBUTE, STRAIGHT
from kerasforecast.layers.preprocessing.feature_scale import FeatureScale
from kerasforecast.layers.preprocessing.label_scale import LabelScale

FORMS = ("plain", "log", "outbreak", "per-edge")
EXPOSURES = {"outbreak": "spread", "per-edge": "in_degree"}
_USUAL_FORMS = {"sir": "outbreak", "strength": "per-edge"}
_UNBOUNDED = 1e38


@dataclass(frozen=True)
class Scaling:
    """The layers, and for each known node its scaled label and weight in the loss."""

    form: str
    features: FeatureScale
    labels: LabelScale
    targets: np.ndarray
    weights: np.ndarray
    ridge: Ridge

    def in_units(self, scores: np.ndarray, features: np.ndarray) -> np.ndarray:
        return np.asarray(self.labels([scores[:, None].astype(np.float32), features]), float)


def fit_scaling(
    features: np.ndarray, columns: list[str], labels: np.ndarray, kind: str, settings: Settings
) -> Scaling:
    """With `label_form="auto"`, a table of labels takes the form in which the linear path errs least."""
    form = settings["label_form"]
    if form not in ("auto", *FORMS):
        raise InputError(f"The setting label_form must be auto, {', '.join(FORMS)}, not {form!r}.")
    if form != "auto" or kind in _USUAL_FORMS:
        return _fit(features, columns, labels, _USUAL_FORMS[kind] if form == "auto" else form, settings)
    forms = [form for form in FORMS if _agrees(features, columns, labels, form)]
    fits = [_fit(features, columns, labels, form, settings) for form in forms]
    return min(fits, key=lambda fit: np.abs(fit.in_units(fit.ridge.left_out, features) - labels).mean())


def _agrees(features: np.ndarray, columns: list[str], labels: np.ndarray, form: str) -> bool:
    """A form that fixes some nodes' values is used only where labels show those values to be right."""
    if form not in EXPOSURES:
        return True
    fixed = labels[features[:, columns.index(EXPOSURES[form])] == 0]
    if form == "outbreak":
        # With no such node to go by, labels that follow the estimate this closely are outbreaks too.
        spread = features[:, columns.index("spread")]
        is_shown = len(fixed) > 0 or np.median(np.abs(labels - 1 - spread) / spread) < 0.5
        return is_shown and len(fixed) < len(labels) and (fixed == 1).all() and labels.min() >= 1
    return 0 < len(fixed) < len(labels) and (fixed == 0).all()


def _fit(
    features: np.ndarray, columns: list[str], labels: np.ndarray, form: str, settings: Settings
) -> Scaling:
    column = columns.index(EXPOSURES[form]) if form in EXPOSURES else None
    exposure = np.ones(len(labels)) if column is None else features[:, column].astype(float)
    used = exposure > 0 if exposure.any() else np.ones(len(labels), bool)
    weights, unit, offset = (exposure > 0) * 1.0, 1.0, float(form == "outbreak")
    values = (labels - offset) / np.where(exposure > 0, exposure, 1)
    if form == "log":
        unit = _knee(np.abs(values), 0.01)
        values = np.arcsinh(values / unit)
    elif form == "outbreak":
        # A node whose simulated outbreaks all died at once is put level with the weakest that spread.
        values = np.log(np.maximum(values, values[values > 0].min(initial=1.0)))
    elif form == "per-edge":
        weights = exposure**1.5  # between the squared error of the label and that of the mean weight

    mean, deviation = float(values[used].mean()), float(values[used].std())
    low, high = float(values[used].min()), float(values[used].max())
    # With an exposure, `f` is only a correction, and is kept to what has been seen.
    room = 0.0 if column is not None else high - low
    bounds = None if form == "plain" else (low - room, high + room)
    if settings["linear"] and column is None and low >= 0:  # counts and sizes have no negative predictions
        bounds = (max(0.0, low - room), bounds[1] if bounds else _UNBOUNDED)
    link = {"log": "sinh", "outbreak": "exp"}.get(form, "identity")
    label_scale = LabelScale(mean, deviation, link, offset, unit, column, bounds, name="label_scale")
    feature_scale = _feature_scale(features[used], columns, settings["log_features"], clip=column is not None)
    targets = np.where(used, (values - mean) / (deviation or 1), 0)
    ridge = fit_ridge(np.asarray(feature_scale(features), float), targets, weights)
    return Scaling(form, feature_scale, label_scale, targets, weights, ridge)


def _feature_scale(features: np.ndarray, columns: list[str], log: bool, clip: bool) -> FeatureScale:
    values, knee = features.astype(float), None
    straight = [_is_straight(name, x) for name, x in zip(columns, values.T, strict=True)]
    if log:
        distant = 100 * np.abs(values).max(axis=0) + 1e-20  # such a knee leaves a feature as it is
        knee = np.where(straight, distant, [_knee(x, 0.1) for x in values.T]).tolist()
        values = np.log1p(values / knee)
    deviation = values.std(axis=0)
    varies = deviation > 1e-4 * np.abs(values).max(axis=0)  # less is rounding error
    gain = np.divide(1, deviation, out=np.zeros_like(deviation), where=varies)
    # A feature that is nearly constant, such as control centrality, can be far lower for an unseen node.
    # The top stays open unless an exposure carries the size, or else unseen hubs would all tie.
    # With no logarithm to tame it, though, one outlier would throw its node to an end of the ranking.
    low, high = features.min(axis=0).astype(float), features.max(axis=0).astype(float)
    tamed = [is_straight and name != "noise" for name, is_straight in zip(columns, straight, strict=True)]
    limits = low.tolist(), (high if clip else np.where(tamed, 2 * high - low, _UNBOUNDED)).tolist()
    return FeatureScale(values.mean(axis=0).tolist(), gain.tolist(), knee, *limits, name="feature_scale")


def _is_straight(name: str, values: np.ndarray) -> bool:
    """Whether a feature is better left without a logarithm, as is an attribute that has no heavy tail."""
    is_heavy = values.min() >= 0 and np.mean((values - values.mean()) ** 3) > values.std() ** 3
    return name == "noise" or name.startswith(STRAIGHT) or (name.startswith(ATTRIBUTE) and not is_heavy)


def _knee(values: np.ndarray, share: float) -> float:
    """Where a logarithm takes over from a straight line: above this share of the positive values."""
    positive = values[values > 0]
    return float(max(np.quantile(positive, share), 1e-6 * positive.max(), 1e-20)) if len(positive) else 1.0
