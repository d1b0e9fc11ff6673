"""Several classifiers' scores into one probability, by how each did on held-out rows."""

from dataclasses import dataclass

import numpy as np

from swashplate.learn.state_space import Codes, Floats, evenly_spaced

_SHARPNESS = np.geomspace(0.05, 50, 25, dtype=np.float32)
_MOST_ROWS = 2000
_PERFECT_BRIER = 0.02  # differences below this are luck
_WEIGHT_POWER = 3
_MOST_WRONG = 0.03  # of held-out answers
_LEAST_CONFIDENCE, _AMPLE_CONFIDENCE = 0.6, 0.8
NEVER = 2.0


@dataclass(frozen=True, eq=False)
class Calibration:
    """Logits are the classifiers' scores times `factors`, summed. `shares` are their weights, summing to 1.

    `doubt` is the probability that is always spread over all classes.
    """

    factors: Floats
    shares: Floats
    doubt: float

    def probabilities(self, scores: Floats) -> Floats:
        """From (rows, classifiers, classes) to (rows, classes)."""
        shares = np.exp(_log_softmax(self.factors @ scores.astype(float)))
        return (1 - self.doubt) * shares + self.doubt / scores.shape[-1]


def calibrate(scores: Floats, codes: Codes, *, independent: int) -> Calibration:
    """Weight classifiers by their held-out Brier score, classes counting equally.

    Even a perfect score on few `independent` recordings leaves doubt, as in the rule of succession.
    """
    if not len(codes):
        equal = np.full(scores.shape[1], 1 / scores.shape[1])
        return Calibration(equal, equal, 0.5)
    rows = np.argsort(codes, kind="stable")[evenly_spaced(len(codes), _MOST_ROWS)]
    scores, codes, classes = scores[rows], codes[rows], scores.shape[-1]
    doubt, truth = 0.5 / (independent + 2), np.eye(classes, dtype=np.float32)[codes]
    weights = 1 / np.bincount(codes)[codes]
    weights = (weights / weights.sum()).astype(np.float32)
    targets = ((1 - doubt) * truth + doubt / classes) * weights[:, None]
    each = scores.swapaxes(0, 1)
    sharpness = np.array([_sharpness(one, targets) for one in each])
    briers = np.square(np.exp(_log_softmax(each * sharpness[:, None, None])) - truth).sum(-1) @ weights
    shares = (briers + _PERFECT_BRIER) ** -_WEIGHT_POWER
    shares /= shares.sum()
    factors = shares * sharpness
    return Calibration(factors * _sharpness(factors @ scores, targets), shares, doubt)


def answer_thresholds(probabilities: Floats, codes: Codes) -> Floats:
    """For each class, the least confidence at which its held-out answers were rarely wrong, or `NEVER`.

    An answer must also be about as confident as the right held-out answers were.
    """
    thresholds = np.full(probabilities.shape[1], NEVER)
    for code in range(len(thresholds)):
        named = probabilities.argmax(1) == code
        confidence, wrong = probabilities[named, code], codes[named] != code
        if wrong.all():
            continue
        least = np.clip(np.quantile(confidence[~wrong], 0.05), _LEAST_CONFIDENCE, _AMPLE_CONFIDENCE)
        candidates = np.arange(least, 1, 0.01)
        answered = confidence >= candidates[:, None]
        safe = answered.any(1) & ((answered & wrong).sum(1) <= _MOST_WRONG * answered.sum(1))
        thresholds[code] = candidates[safe].min(initial=NEVER)
    return thresholds


def _sharpness(scores: Floats, targets: Floats) -> float:
    """The factor with the least cross-entropy."""
    below_top = np.ascontiguousarray((scores - scores.max(1, keepdims=True)).T)
    normalisers = np.log(np.exp(_SHARPNESS[:, None, None] * below_top).sum(1)) @ targets.sum(1)
    return _SHARPNESS[np.argmin(normalisers - _SHARPNESS * (below_top.T * targets).sum())]


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
