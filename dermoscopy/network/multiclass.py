"""Fitting a softmax to a user's own classes, from a start that the bundled head may give."""

import numpy as np

from dermoscopy._types import Floats, Integers
from dermoscopy.methods.method import Labels

#: The ridge penalties on the change of the weights that are tried, from the firmest.
PENALTIES = (300.0, 100.0, 30.0, 10.0, 3.0)
#: A weaker penalty must lower the loss out of fold by this many standard errors.
_CAUTION = 0.3
#: How firmly the start keeps its scale, and the biases their values.
_GAIN_PRECISION, _BIAS_PRECISION = 9.0, 0.1
#: Each direction of the embedding is divided by this power of its variance in the training data,
#: so that the few in which diagnoses differ do not drown the rest.
_WHITENING = 0.25
#: No lesion of a rare class counts for more than this many average ones.
_LARGEST_WEIGHT = 25
_MOST_STEPS = 100


def balanced(labels: Labels) -> Labels:
    """With weights under which all classes count alike, and whose mean is about 1."""
    totals = np.bincount(labels.codes, labels.weights)
    factors = totals.sum() / np.count_nonzero(totals) / totals[labels.codes]
    return labels._replace(weights=labels.weights * np.minimum(factors, _LARGEST_WEIGHT))


def fit_softmax(embeddings: Floats, start: Floats, labels: Labels, folds: Integers) -> Floats:
    """A row of weights and a bias for each class, like `start`, at equal priors.

    They are `start`, rescaled, plus a change under a ridge penalty that is chosen out of fold.
    """
    from scipy.special import softmax

    labels, centre = balanced(labels), embeddings.mean(axis=0)
    mixing = _whitening(embeddings - centre)
    design = np.column_stack([(embeddings - centre) @ mixing, np.ones(len(embeddings))])
    offsets = start[:, :-1] @ embeddings.T + start[:, -1:]
    losses = np.zeros((len(PENALTIES), len(folds)))
    for fold in np.unique(folds):
        test, found = folds == fold, None
        # A class with one lesion cannot be both learned and tested.
        tested = np.flatnonzero(test & np.isin(labels.codes, labels.codes[~test]))
        training = design[~test], offsets[:, ~test], labels.at(~test)
        for row, penalty in enumerate(PENALTIES if len(tested) else ()):
            found = _minimise(*training, penalty, found)
            shares = softmax(_logits(found, design[tested], offsets[:, tested]), axis=0)
            right = shares[labels.codes[tested], np.arange(len(tested))]
            losses[row, tested] = -labels.weights[tested] * np.log(right + 1e-9)
    gains = losses[0] - losses
    best = np.argmax(gains.mean(axis=1) - _CAUTION * gains.std(axis=1) / np.sqrt(len(folds)))
    found = _minimise(design, offsets, labels, PENALTIES[best], None)
    change = found[1:].reshape(len(start), -1)
    weights = change[:, :-1] @ mixing.T
    return (1 + found[0]) * start + np.column_stack([weights, change[:, -1] - weights @ centre])


def _whitening(centred: Floats) -> Floats:
    """A matrix that evens out the variances in part, and leaves their mean at 1."""
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    variances = variances.clip(0) + (variances.mean() or 1) / 2
    scales = variances**-_WHITENING
    return directions * scales / np.sqrt(np.mean(variances * scales**2))


def _logits(values: Floats, design: Floats, offsets: Floats) -> Floats:
    """A row for each class, as in `offsets`: products and sums are twice as quick that way round.

    `values` are the change of the start's scale, and then the changes of the weights.
    """
    return (1 + values[0]) * offsets + values[1:].reshape(len(offsets), -1) @ design.T


def _minimise(
    design: Floats, offsets: Floats, labels: Labels, penalty: float, first: Floats | None
) -> Floats:
    from scipy.optimize import minimize
    from scipy.special import softmax

    n_classes, right = len(offsets), (labels.codes, np.arange(len(design)))
    of_one_class = np.append(np.full(design.shape[1] - 1, penalty), _BIAS_PRECISION)
    precision = np.append(_GAIN_PRECISION, np.tile(of_one_class, n_classes))
    # Steps are taken in units in which the loss curves about equally every way.
    curvature = np.append(np.sum(offsets**2), np.tile(np.sum(design**2, axis=0), n_classes))
    unit = (precision + curvature / (2 * n_classes)) ** -0.5

    def cost(steps: Floats) -> tuple[float, Floats]:
        errors = softmax(_logits(values := steps * unit, design, offsets), axis=0)
        loss = -labels.weights @ np.log(errors[right] + 1e-300)
        errors[right] -= 1
        errors *= labels.weights
        gradient = np.append(np.vdot(errors, offsets), errors @ design) + precision * values
        return loss + precision @ values**2 / 2, gradient * unit

    steps = np.zeros(len(unit)) if first is None else first / unit
    options = {"maxiter": _MOST_STEPS, "ftol": 1e-6}
    return minimize(cost, steps, jac=True, method="L-BFGS-B", options=options).x * unit
