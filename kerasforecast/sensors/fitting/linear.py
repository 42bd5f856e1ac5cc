"""The linear forecast that the network corrects: three ridge regressions, each a fallback for the one before.

    fallback = steady + own familiarity * (level_free - steady)
    change   = fallback + familiarity * (full - fallback)

Familiarity falls to 0 when any sensor leaves the training range; own familiarity, when the target does.
"""

import math
from typing import Any

import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.layers.recipe.linear_path import LinearPath
from kerasforecast.sensors.assembly.features import FeatureGraph
from kerasforecast.sensors.fitting.ridge import Choice, Problem, chosen_ridge, tuned_ridge
from kerasforecast.sensors.inputs.origins import subsample
from kerasforecast.sensors.inputs.split import Split
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.training.runner import probe

MOST_CELLS = 32_000_000
# The fallbacks are for strange data, so they may not rest on fine differences between sensors.
WEAKEST_PENALTY = {"full": 0.0, "level_free": 0.03}
CHOOSER = {"steady": "level_free"}  # so alike that one cross-validation serves both


class Linear:
    """Making one fits it. It fills `choices`, by path and target, or without validation rows reads them."""

    def __init__(
        self,
        features: FeatureGraph,
        ports: dict[str, Any],
        wanted: Any,
        windows: Windows,
        split: Split,
        choices: dict[tuple[str, int], Choice],
    ) -> None:
        """`wanted` is the targets' scaled change from their last value, and `ports` are its inputs."""
        inputs = features.linear()
        tensors = {
            f"{name} {part}": getattr(x, part) for name, x in inputs.items() for part in ("own", "shared")
        }
        train, check = _samples(ports, {**tensors, "y": wanted}, windows, split)

        paths, self._refits = {}, []
        for name, (own, shared, dampable) in inputs.items():
            layer, fits, refits = LinearPath(len(features.schema.steps), name=f"{name}_path"), [], []
            paths[name] = layer(own, shared)
            others = np.pad(np.ones(dampable, bool), (own.shape[1] + shared.shape[1] - dampable, 1))
            for target in range(features.targets):
                rows, key = _problem(train, name, target), (CHOOSER.get(name, name), target)
                later = _problem(check, name, target) if check else None
                if later and key not in choices:
                    fit, choices[key] = tuned_ridge(rows, later, others, WEAKEST_PENALTY[name])
                else:
                    fit = chosen_ridge(*rows, choices[key])
                fits.append(fit)
                if later:
                    x, y = map(np.vstack, zip(rows, later, strict=True))
                    refits.append(chosen_ridge(x, y, choices[key]))
            layer.set_coefficients(np.array(fits))
            self._refits.append((layer, np.array(refits or fits)))

        fallback = paths["steady"] + features.own_familiarity * (paths["level_free"] - paths["steady"])
        self.change = fallback + features.familiarity * (paths["full"] - fallback)

    def learn_from_validation(self) -> None:
        """Once validation has made its choices, give each path its fit to those rows too."""
        for layer, coefficients in self._refits:
            layer.set_coefficients(coefficients)


def _samples(
    inputs: dict[str, Any], tensors: dict[str, Any], windows: Windows, split: Split
) -> tuple[Arrays, Arrays]:
    """The tensors' values in as many training windows as fit, and in validation windows."""
    design, most = probe(inputs, tensors), MOST_CELLS // sum(math.prod(x.shape[1:]) for x in tensors.values())
    # As densely as the training rows, so that a fit to both weighs them alike.
    alike = most * len(split.validation) // len(split.train)
    later = subsample(split.validation, min(most, max(alike, 1_000)))
    train = windows.map(design, subsample(split.train, most))
    return train, windows.map(design, later) if len(later) else {}


def _problem(sample: Arrays, path: str, target: int) -> Problem:
    own, shared = sample[f"{path} own"][..., target], sample[f"{path} shared"]
    return np.hstack([own, shared, np.ones_like(shared[:, :1])]), sample["y"][..., target]
