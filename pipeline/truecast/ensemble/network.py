"""Small networks from features to ordered quantiles, trained on the pinball loss."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from truecast.core.kernels import kernel
from truecast.ensemble.location_scale import SHAPE
from truecast.tables import LEVELS, MEDIAN

WIDTH = 64
BATCH = 512
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.5
NOISE, DROPOUT = 0.25, 0.15  # on the features: the past is a small sample of futures
CHUNK = 1024  # rows a matrix product: a fixed shape keeps a row's result apart from its neighbours

_LEVELS = LEVELS.astype(np.float32)
# The outputs are the median and the logs of the gaps on both sides of it. This adds them up.
_SIDES = np.sign(np.arange(len(LEVELS)) - MEDIAN)
_ADD_UP = np.array(
    [
        [1 if i == MEDIAN else _SIDES[i] * (_SIDES[i] * (j - i) >= 0) for j in range(len(LEVELS))]
        for i in range(len(LEVELS))
    ],
    np.float32,
)
_GAPS = np.linalg.solve(_ADD_UP.T, np.arcsinh(0.85 * SHAPE)).astype(np.float32)


@dataclass(frozen=True)
class Examples:
    features: np.ndarray
    goals: np.ndarray  # the actual and the floor, each as arcsinh of its z, and a weight


class Networks:
    """Each has two hidden layers and a linear path past them, and starts as the fixed combination.

    They lie along the first axis of every array, as one network's products are so small that
    threads would spend their time waiting for each other.
    """

    def __init__(self, count: int, inputs: int) -> None:
        self.rng, outputs = np.random.default_rng(0), len(LEVELS)
        shapes = [(inputs, WIDTH), (WIDTH, WIDTH), (WIDTH, outputs), (inputs, outputs)]
        self.shapes = [(count, *each) for each in (*shapes, (1, WIDTH), (1, WIDTH), (1, outputs))]
        self.parameters = np.zeros(np.prod(self.shapes, axis=1).sum(), np.float32)
        for layer in self._split(self.parameters)[:2]:
            layer[:] = self.rng.normal(0, layer.shape[1] ** -0.5, layer.shape)

    def predict(self, features: np.ndarray, which: slice = slice(None)) -> np.ndarray:
        """The average of those networks."""
        layers = [layer[which] for layer in self._split(self.parameters)]
        chunk = np.zeros((CHUNK, features.shape[1]), np.float32, order="F")  # as features lie
        quantiles = np.empty((len(features), len(LEVELS)), np.float32)
        for start in range(0, len(features), CHUNK):
            part = features[start : start + CHUNK]
            chunk[: len(part)] = part
            average = _forward(layers, chunk)[-1].mean(axis=0) @ _ADD_UP
            quantiles[start : start + CHUNK] = average[: len(part)]
        return quantiles

    def train(self, examples: Examples, rows: list[np.ndarray], steps: int) -> Self:
        """Each on its own rows, by AdamW with a learning rate that falls to zero."""
        gradient, momentum, variance = np.zeros((3, len(self.parameters)), np.float32)
        layers, gradients = self._split(self.parameters), self._split(gradient)
        # Drawing anew for each batch would cost as much as the step: slide along one draw.
        shape = (8 * BATCH, examples.features.shape[1])
        noise = NOISE * self.rng.standard_normal(shape, np.float32)
        kept = (self.rng.random(shape) >= DROPOUT) / np.float32(1 - DROPOUT)
        batches = np.stack([self.rng.choice(own, (steps, BATCH)) for own in rows], axis=1)
        for step, batch in enumerate(batches, start=1):
            draw = slice(first := step * 37 % (7 * BATCH), first + BATCH)
            features = examples.features.take(batch, axis=0)
            features *= kept[draw]
            features += noise[draw]
            _backward(layers, gradients, features, examples.goals.take(batch, axis=0))
            momentum += 0.1 * (gradient - momentum)
            variance += 0.01 * (gradient**2 - variance)
            rate = LEARNING_RATE * min(step / 20, 1) * (1 - step / steps)
            self.parameters *= 1 - rate * WEIGHT_DECAY
            self.parameters -= rate * momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
        return self

    def _split(self, flat: np.ndarray) -> list[np.ndarray]:
        parts = np.split(flat, np.prod(self.shapes, axis=1).cumsum()[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]


def _forward(layers: list[np.ndarray], x: np.ndarray) -> tuple[np.ndarray, ...]:
    w1, w2, w3, skip, b1, b2, b3 = layers
    first = _rectify(x @ w1, b1)
    second = _rectify(first @ w2, b2)
    outputs = second @ w3 + x @ skip + b3
    parts = _GAPS * np.exp(np.minimum(outputs, 3))
    parts[..., MEDIAN] = outputs[..., MEDIAN]
    return first, second, parts


@kernel
def _rectify(sums: np.ndarray, biases: np.ndarray) -> np.ndarray:
    for network in range(len(sums)):
        for row in range(sums.shape[1]):
            for unit in range(WIDTH):
                total = sums[network, row, unit] + biases[network, 0, unit]
                sums[network, row, unit] = total if total > 0 else 0
    return sums


def _backward(
    layers: list[np.ndarray], gradients: list[np.ndarray], x: np.ndarray, goals: np.ndarray
) -> None:
    targets, floors, weights = np.split(goals, 3, axis=-1)
    first, second, parts = _forward(layers, x)
    quantiles = parts @ _ADD_UP
    slopes = ((quantiles > targets) - _LEVELS) * weights
    slopes *= np.maximum(quantiles, targets) > floors  # below the floor is as good as on it
    parts[..., MEDIAN] = 1
    at_output = (slopes @ _ADD_UP.T) * parts
    at_second = at_output @ layers[2].mT
    at_second *= second > 0
    at_first = at_second @ layers[1].mT
    at_first *= first > 0
    ones = np.ones_like(weights)
    inputs = (x, first, second, x, ones, ones, ones)
    errors = (at_first, at_second, at_output, at_output, at_first, at_second, at_output)
    for gradient, into, out_of in zip(gradients, inputs, errors, strict=True):
        np.matmul(into.mT, out_of, out=gradient)
