"""A small neural network, evaluated from plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from digestbot.summarize.matrices import Vector


@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer of rectified units, and one output."""

    # Inputs are held to the range seen in training, so that a huge or a tiny thread gets no wild scores.
    lowest: Vector
    highest: Vector
    hidden: Vector  # inputs by units
    hidden_bias: Vector
    output: Vector
    output_bias: Vector

    def __call__(self, rows: Vector) -> Vector:
        units = np.maximum(rows.clip(self.lowest, self.highest) @ self.hidden + self.hidden_bias, 0)
        return np.asarray(units @ self.output + self.output_bias)

    def probabilities(self, rows: Vector) -> Vector:
        return np.asarray(1 / (1 + np.exp(-self(rows))))

    def to_arrays(self, name: str) -> dict[str, Vector]:
        return {f"{name}.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Vector], name: str) -> "Network":
        return cls(*(arrays[f"{name}.{field.name}"] for field in fields(cls)))
