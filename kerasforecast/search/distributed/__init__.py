"""A search over several processes or machines, through keras-tuner's chief and workers."""
