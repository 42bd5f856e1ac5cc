"""What the network's output is added to, how far it is trusted, and the band round the result.

For a table of labels, a stack takes the linear path's place. The neighbours' labels go to the stack alone,
which treats each node by itself: a graph layer would hand a node's label back to it from its neighbours.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kerasforecast.influence.assembly.heads import STACKS, Head
from kerasforecast.influence.fitting.band import fit_band
from kerasforecast.influence.fitting.linear import trust_beside_stack, trust_in
from kerasforecast.influence.fitting.scaling import Scaling
from kerasforecast.influence.fitting.stack import FittedStack, fit_stack
from kerasforecast.layers.recipe.node_band import NodeBand


@dataclass(frozen=True)
class Calibration:
    """What the validation nodes settled. A refit has none, and keeps this."""

    trusts: list[float]  # for each head, the share of the network's output that is used
    narrowing: float = 1.0  # the share of the linear path's error that the network leaves
    band: NodeBand | None = None  # for a model with no linear path


@dataclass
class HeadFit:
    """`inputs` has the known nodes' rows for each head: without the neighbours' labels, then with them."""

    inputs: list[np.ndarray]
    scaling: Scaling
    linear: bool
    stacked: bool
    seed: int

    @cached_property
    def _stacks(self) -> list[FittedStack]:
        rest = self.scaling.targets, self.scaling.weights, self.seed
        return [fit_stack(x, *rest, name) for x, name in zip(self.inputs, STACKS, strict=False)]

    @property
    def bases(self) -> list[np.ndarray]:
        """For each head, the known nodes' scores without the network, each made without that node's label."""
        if self.stacked:
            return [stack.left_out for stack in self._stacks]
        return [self.scaling.ridge.left_out * self.linear]

    def calibrate(self, rows: np.ndarray, corrections: np.ndarray) -> Calibration:
        """`corrections` are the network's, in the units of a score, at the known nodes in `rows`."""
        weights = self.scaling.weights[rows]
        residuals = [(self.scaling.targets - base)[rows] for base in self.bases]
        if self.stacked:
            # The network corrects the linear path, and a stack may leave far less to correct than that does.
            whole = self._error(self.scaling.ridge.left_out) or 1
            scales = [min(1.0, self._error(base) / whole) for base in self.bases]
            pairs = zip(scales, residuals, strict=True)
            return Calibration([k * trust_beside_stack(k * corrections, each, weights) for k, each in pairs])
        (left,), used = residuals, weights > 0
        if not self.linear:
            return Calibration([1.0], band=fit_band(self.inputs[0][rows][used], (left - corrections)[used]))
        trust = trust_in(corrections, left, weights)
        narrowing = weights @ np.abs(left - trust * corrections) / (weights @ np.abs(left)) if trust else 1.0
        return Calibration([trust], float(narrowing))

    def heads(self, calibration: Calibration, unit: float, outputs: np.ndarray) -> list[Head]:
        """`outputs` are the network's at the known nodes, each 1 of which stands for a score of `unit`."""
        used, heads = self.scaling.weights > 0, []
        for number, (x, base) in enumerate(zip(self.inputs, self.bases, strict=True)):
            gain, stack = calibration.trusts[number] * unit, None
            errors = calibration.narrowing * (self.scaling.targets - base)
            if self.stacked:  # where a stack is nearly exact, the network's correction is most of the error
                errors, stack = errors - gain * outputs, self._stacks[number].layers
            heads.append(Head(gain, calibration.band or fit_band(x[used], errors[used]), stack))
        return heads

    def _error(self, scores: np.ndarray) -> float:
        return float(self.scaling.weights @ (self.scaling.targets - scores) ** 2)
