"""Whether a ranking of the paper's holds in our runs, beyond their noise."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from swashplate.experiments.reproduction.bench import Scores

LEAST_LEAD = 0.25
_CONFIDENCE = 0.95

Standing = Literal["holds", "tie", "does not hold"]


class Claim(NamedTuple):
    """Something the paper ranks or implies; for each protocol, our mean lead and what it says of that."""

    text: str
    leads: tuple[float, ...]
    standings: tuple[Standing, ...]
    unit: str


def claim_lead(text: str, leads: Scores, *, unit: str = "points") -> Claim:
    """The claim that `leads`, paired differences, are above zero.

    It is a tie if the mean is within its 95% Student interval of zero, or below `LEAST_LEAD`: runs that
    happen to agree exactly must not make a ranking of a window or so.
    """
    runs, means = leads.shape[1], leads.mean(1)
    noise = stdtrit(runs - 1, (1 + _CONFIDENCE) / 2) * leads.std(1, ddof=1) / np.sqrt(runs)
    standings: list[Standing] = [
        "tie" if abs(mean) <= max(own, LEAST_LEAD) else "holds" if mean > 0 else "does not hold"
        for mean, own in zip(means, noise, strict=True)
    ]
    return Claim(text, tuple(means.tolist()), tuple(standings), unit)


def claim_level(text: str, differences: Scores) -> Claim:
    """The claim that two things do not differ, which a tie bears out."""
    claim = claim_lead(text, differences, unit="change")
    return claim._replace(
        standings=tuple("holds" if own == "tie" else "does not hold" for own in claim.standings)
    )


def best_on_average(scores: Scores) -> Scores:
    """From (settings, protocols, runs), the scores of each protocol's best setting. For a few settings."""
    return np.take_along_axis(scores, scores.mean(-1, keepdims=True).argmax(0)[None], 0)[0]


def best_by_other_runs(scores: Scores) -> Scores:
    """For many settings: each run's score at the setting that did best in the other runs.

    The highest of many noisy means would beat any one setting by luck alone.
    """
    others = scores.sum(-1, keepdims=True) - scores
    return np.take_along_axis(scores, others.argmax(0)[None], 0)[0]
