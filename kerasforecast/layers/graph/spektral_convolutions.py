"""Spektral's convolutions, fitted to Keras 3. The weights and the arguments are Spektral's.

Keras 3 hands a layer a list of empty masks, on which `GCNConv` and `ChebConv` fail, so `call` takes none.
Spektral's own sparse product takes four times as long as ours from 32 channels on.
Each takes `[x, a]`, [nodes, features] and sparse [nodes, nodes], and returns [nodes, channels].
"""

from typing import Any

import keras
from spektral.layers import ChebConv, GCNConv, GraphSageConv, MessagePassing

from kerasforecast.layers.graph.sparse_product import sparse_product
from kerasforecast.layers.precision import widened


class WideMessages(MessagePassing):
    """Adds up a node's messages in full precision."""

    def propagate(self, x: Any, a: Any, e: Any = None, **kwargs: Any) -> Any:
        return keras.ops.cast(super().propagate(widened(x), a, e, **kwargs), x.dtype)


class _NodeOutput:
    channels: int

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0][0], self.channels)


@keras.saving.register_keras_serializable("kerasforecast")
class GraphConvolution(_NodeOutput, GCNConv):
    """`Â X W + b` (Kipf and Welling, 2017), with Â from `GraphFilter("gcn")`."""

    def call(self, inputs: Any) -> Any:
        x, a = inputs
        output = keras.ops.matmul(sparse_product(a, x), self.kernel)
        return self.activation(output + self.bias if self.use_bias else output)


@keras.saving.register_keras_serializable("kerasforecast")
class ChebyshevConvolution(_NodeOutput, ChebConv):
    """`sum_k T_k(L) X W_k + b` for k < K (Defferrard et al., 2016); L is `GraphFilter("chebyshev")`."""

    def call(self, inputs: Any) -> Any:
        x, laplacian = inputs
        terms = [x, sparse_product(laplacian, x)][: self.K]
        while len(terms) < self.K:
            terms.append(2 * sparse_product(laplacian, terms[-1]) - terms[-2])
        output = sum(map(keras.ops.matmul, terms, keras.ops.unstack(self.kernel), strict=True))
        return self.activation(output + self.bias if self.use_bias else output)


@keras.saving.register_keras_serializable("kerasforecast")
class SageConvolution(_NodeOutput, WideMessages, GraphSageConv):
    """`[x ; mean of x over a node and its in-neighbours] W + b`, at unit length (Hamilton et al., 2017)."""
