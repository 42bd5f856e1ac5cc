"""The two linear forecasts that the networks correct. `fitting/linear.py` sets their coefficients.

    with the target:  last value + A [its own lags; the sensors' changes; agreement * their mean levels; ...]
    without it:       B [the other sensors' changes; their levels; ...]

The second serves a lab value, and stands in while a target is blank or frozen.
"""

from typing import Any

import numpy as np
from keras import layers, ops

from kerasforecast.layers.preprocessing.lag_pooling import LagPooling
from kerasforecast.layers.recipe.linear_path import LinearPath
from kerasforecast.layers.recipe.window_familiarity import WindowFamiliarity
from kerasforecast.layers.recipe.window_summary import WindowSummary
from kerasforecast.sensors.assembly.features import Features, flattened, joined

LAGS, SPANS = (1, 2, 4, 8, 12, 24), (4, 12, 32)  # and a mean over the whole look-back
MOST_OWN_LAGS = 192
FINE_LAGS, FINE_FEATURES = 32, 400
LEVEL_REACH = 8.0  # in spreads
# Each group of features gets a penalty of its own. A target's own lags go with what is known ahead.
AHEAD, CHANGES, FINE, LEVELS = range(4)


class Linear:
    """For each of the `shared` features, `groups` has its group, and `channels` its reading or -1."""

    def __init__(self, features: Features) -> None:
        schema, changes = features.schema, features.changes
        lookback, count = changes.shape[1:]
        lags = [lag for lag in LAGS if lag < lookback]
        self.summary = WindowSummary(tuple(lags), (*(s for s in SPANS if s < lookback), lookback))(changes)
        # Every lag in between, so that a dead time is met exactly.
        fine = [lag for lag in range(1, min(FINE_LAGS, lookback)) if lag not in lags][
            : FINE_FEATURES // count
        ]
        plans = (*features.plan_changes, *features.known_labels)
        self.plans = [flattened(ops.flip(x, 1), 96, 512) for x in plans]  # the nearest steps stay single
        self.context = [x[:, 0] for x in features.calendar]
        self.context += [*features.fixed, *(flattened(x, 8, 256) for x in features.labels)]
        # Once a sensor has drifted away from the others, the forecast rests on changes alone.
        self.agreement = WindowFamiliarity((lookback,), name="agreement")
        parts = [
            *((x, AHEAD) for x in (*self.plans, *self.context)),
            (self.summary, CHANGES),
            *([(WindowSummary(tuple(fine))(changes), FINE)] if fine else []),
            (self.agreement(features.scaled)[:, 0] * ops.mean(features.levels, 1), LEVELS),
        ]
        self.groups = np.concatenate([np.full(x.shape[-1], group) for x, group in parts])
        self.channels = np.concatenate(
            [np.where(group == AHEAD, -1, np.arange(x.shape[-1]) % count) for x, group in parts]
        )
        self.shared = joined([x for x, _ in parts])
        # Without the target, the levels are all there is, so they are followed beyond training's range.
        levels = ops.clip(features.scaled[:, -1], -LEVEL_REACH, LEVEL_REACH)
        self.unguarded = joined([self.shared[:, :-count], levels])
        self.own = LagPooling(MOST_OWN_LAGS)(changes[..., : features.targets])

        self.path = LinearPath(features.steps, name="linear_path")
        change = self.path(self.own, self.shared)
        self.blind_path = layers.Dense(features.steps * features.targets, name="blind_path", trainable=False)
        self.blind = layers.Reshape((features.steps, -1))(self.blind_path(self.unguarded))
        self.forecast: Any = ops.where(schema.is_lab, self.blind, features.last + change)
