"""A small network from features to ordered quantiles, trained on the pinball loss."""

from dataclasses import dataclass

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


class Network:
    """Two hidden layers and a linear path past them. Untrained, it gives the fixed combination."""

    def __init__(self, inputs: int, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        outputs = len(LEVELS)
        self.shapes = [(inputs, WIDTH), (WIDTH, WIDTH), (WIDTH, outputs), (inputs, outputs)]
        self.shapes += [(1, WIDTH), (1, WIDTH), (1, outputs)]
        self.parameters = np.zeros(sum(a * b for a, b in self.shapes), np.float32)
        for layer in self._split(self.parameters)[:2]:
            layer[:] = self.rng.normal(0, len(layer) ** -0.5, layer.shape)

    def predict(self, features: np.ndarray) -> np.ndarray:
        layers = self._split(self.parameters)
        chunk = np.zeros((CHUNK, features.shape[1]), np.float32)
        quantiles = np.empty((len(features), len(LEVELS)), np.float32)
        for start in range(0, len(features), CHUNK):
            part = features[start : start + CHUNK]
            chunk[: len(part)] = part
            quantiles[start : start + CHUNK] = (_forward(layers, chunk)[-1] @ _ADD_UP)[: len(part)]
        return quantiles

    def train(self, examples: Examples, rows: np.ndarray, steps: int) -> "Network":
        """AdamW, with a learning rate that falls to zero."""
        gradient, momentum, variance = np.zeros((3, len(self.parameters)), np.float32)
        layers, gradients = self._split(self.parameters), self._split(gradient)
        # Drawing anew for each batch would cost as much as the step: slide along one draw.
        shape = (8 * BATCH, examples.features.shape[1])
        noise = NOISE * self.rng.standard_normal(shape, np.float32)
        kept = (self.rng.random(shape) >= DROPOUT) / np.float32(1 - DROPOUT)
        for step, batch in enumerate(self.rng.choice(rows, (steps, BATCH)), start=1):
            draw = slice(first := step * 37 % (7 * BATCH), first + BATCH)
            features = examples.features[batch] * kept[draw] + noise[draw]
            _backward(layers, gradients, features, examples.goals[batch])
            momentum += 0.1 * (gradient - momentum)
            variance += 0.01 * (gradient**2 - variance)
            rate = LEARNING_RATE * min(step / 20, 1) * (1 - step / steps)
            self.parameters *= 1 - rate * WEIGHT_DECAY
            self.parameters -= rate * momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
        return self

    def _split(self, flat: np.ndarray) -> list[np.ndarray]:
        parts = np.split(flat, np.cumsum([a * b for a, b in self.shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]


def _forward(layers: list[np.ndarray], x: np.ndarray) -> tuple[np.ndarray, ...]:
    w1, w2, w3, skip, b1, b2, b3 = layers
    first = _rectify(x @ w1, b1)
    second = _rectify(first @ w2, b2)
    outputs = second @ w3 + x @ skip + b3
    parts = _GAPS * np.exp(np.minimum(outputs, 3))
    parts[:, MEDIAN] = outputs[:, MEDIAN]
    return first, second, parts


@kernel
def _rectify(sums: np.ndarray, biases: np.ndarray) -> np.ndarray:
    for row in range(len(sums)):
        for unit in range(WIDTH):
            total = sums[row, unit] + biases[0, unit]
            sums[row, unit] = total if total > 0 else 0
    return sums


def _backward(
    layers: list[np.ndarray], gradients: list[np.ndarray], x: np.ndarray, goals: np.ndarray
) -> None:
    targets, floors, weights = goals.T[..., None]
    first, second, parts = _forward(layers, x)
    quantiles = parts @ _ADD_UP
    slopes = ((quantiles > targets) - _LEVELS) * weights
    slopes *= (quantiles > floors) | (targets > floors)  # below the floor is as good as on it
    parts[:, MEDIAN] = 1
    at_output = (slopes @ _ADD_UP.T) * parts
    at_second = (at_output @ layers[2].T) * (second > 0)
    at_first = (at_second @ layers[1].T) * (first > 0)
    ones = np.ones((len(x), 1), np.float32)
    inputs = (x, first, second, x, ones, ones, ones)
    errors = (at_first, at_second, at_output, at_output, at_first, at_second, at_output)
    for gradient, into, out_of in zip(gradients, inputs, errors, strict=True):
        np.matmul(into.T, out_of, out=gradient)
