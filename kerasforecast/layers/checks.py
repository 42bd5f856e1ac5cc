from typing import Any

import tensorflow as tf


def require(condition: Any, value: Any, *message: Any) -> Any:
    """`value`, held back until all of `condition` has been found true. Otherwise the call fails.

    A bare assertion would race with the ops that use `value`, and their error could come first.
    """
    with tf.control_dependencies([tf.debugging.Assert(tf.reduce_all(condition), list(message))]):
        return tf.identity(value)
