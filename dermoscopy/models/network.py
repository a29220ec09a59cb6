"""The paper's decision rules: two thresholds and a small network."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from dermoscopy._kernels.network import train_epoch
from dermoscopy._types import Floats, Mask

HIDDEN = (10, 6)
_EPOCHS, _GOOD_RMSE = 20, 0.07
_LIMIT = 6  # standard deviations; pixel counts have long tails


def _calls(scores: Floats, melanoma: Mask, cutoffs: Floats) -> tuple[np.ndarray, np.ndarray]:
    """The tp and tn rates at each cutoff, times both class sizes so that they are integers."""
    positives, negatives = np.sort(scores[melanoma]), np.sort(scores[~melanoma])
    found = len(positives) - np.searchsorted(positives, cutoffs)
    return found * len(negatives), np.searchsorted(negatives, cutoffs) * len(positives)


def balanced_cutoff(scores: Floats, melanoma: Mask, cutoffs: Floats) -> float:
    """The lowest of the sorted cutoffs at which tp - tn is the least that is not negative."""
    tp, tn = _calls(scores, melanoma, cutoffs)
    return float(cutoffs[np.where(tp >= tn, tp - tn, np.iinfo(np.int64).max).argmin()])


def best_cutoff(scores: Floats, melanoma: Mask) -> float:
    """The lowest cutoff that maximises tp + tn."""
    cutoffs = np.unique(scores)
    return float(cutoffs[np.add(*_calls(scores, melanoma, cutoffs)).argmax()])


def layer_shapes(inputs: int) -> list[tuple[int, int]]:
    """Each layer has a row per input, then a row of biases."""
    return [(inputs + 1, HIDDEN[0]), (HIDDEN[0] + 1, HIDDEN[1]), (HIDDEN[1] + 1, 1)]


class Network(NamedTuple):
    """Standardised inputs, hidden layers of 10 and 6, and one output, all logistic."""

    mean: Floats
    scale: Floats
    weights: Floats  # the layers, flattened

    @classmethod
    def fit(cls, features: Floats, melanoma: Mask, rng: Generator) -> "Network":
        layers = [rng.normal(0, 1.5 / n**0.5, (n, m)) for n, m in layer_shapes(features.shape[1])]
        for layer in layers[1:]:  # logistic outputs are centred on one half
            layer[-1] = -layer[:-1].sum(axis=0) / 2
        layers[-1][-1] += np.log(melanoma.sum() / (~melanoma).sum())
        spread = features.std(axis=0)
        network = cls(
            features.mean(axis=0), np.where(spread > 0, spread, 1), np.concatenate(layers, None)
        )
        inputs = np.ascontiguousarray(network._standardise(features))
        state, batch = np.zeros((3, len(network.weights))), min(len(inputs) // 100 + 1, 32)
        for epoch in range(_EPOCHS):
            order, rate = rng.permutation(len(inputs)), 0.02 * (1 - epoch / _EPOCHS)
            target = melanoma.view(np.uint8)
            if train_epoch(inputs, target, order, batch, rate, network.weights, state) < _GOOD_RMSE:
                break
        return network

    def _standardise(self, features: Floats) -> Floats:
        return np.clip((features - self.mean) / self.scale, -_LIMIT, _LIMIT)

    def log_odds(self, features: Floats) -> Floats:
        values, start = self._standardise(features), 0
        for rows, columns in layer_shapes(len(self.mean)):
            layer = self.weights[start : start + rows * columns].reshape(rows, columns)
            values = (
                np.einsum("ni,ij->nj", expit(values) if start else values, layer[:-1]) + layer[-1]
            )
            start += layer.size
        return values[:, 0]

    def contributions(self, features: Floats) -> tuple[Floats, float]:
        """Shapley values against the mean lesion, over rotations of the features' order."""
        n = len(self.mean)
        places = (np.arange(n) + np.arange(n)[:, None]) % n
        places = np.vstack([places, n - 1 - places])  # order x feature
        switched = places[:, None, :] < np.arange(n + 1)[:, None]  # order x step x feature
        shares = np.empty_like(features)
        for row, values in enumerate(features):
            path = self.log_odds(np.where(switched, values, self.mean).reshape(-1, n))
            gains = np.diff(path.reshape(2 * n, n + 1))
            shares[row] = np.take_along_axis(gains, places, axis=1).mean(axis=0)
        return shares, float(self.log_odds(self.mean[None])[0])
