"""Figures of held-out results."""

import numpy as np
from plotly.graph_objects import Figure

from swashplate.diagnosis.evaluation import Evaluation
from swashplate.report.charts import heatmap_figure
from swashplate.report.style import BLUE, GRAY, axis, new_figure

_CONFIDENCE_BINS = 10


def confusion_figure(evaluation: Evaluation) -> Figure:
    """Counts of clips, shaded by their share of the true state."""
    counts = evaluation.confusion
    return heatmap_figure(
        counts / np.maximum(1, counts.sum(axis=1, keepdims=True)),
        rows=evaluation.states,
        columns=evaluation.states,
        x_title="Most probable state",
        y_title="True state",
        text=[[str(count or "") for count in row] for row in counts],
        limits=(0, 1),
    )


def calibration_figure(evaluation: Evaluation) -> Figure:
    """How often clips of each confidence were right. A marker's area grows with its clips."""
    confidence, is_right = evaluation.probabilities.max(axis=1), evaluation.predicted == evaluation.truth
    bins = np.minimum(confidence * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
    _, bins, counts = np.unique(bins, return_inverse=True, return_counts=True)
    ideal = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": {"color": GRAY, "width": 1, "dash": "dash"}}
    found = {
        "x": np.bincount(bins, confidence) / counts,
        "y": np.bincount(bins, is_right) / counts,
        "mode": "markers",
        "marker": {"color": BLUE, "size": 5 + 21 * np.sqrt(counts / counts.max())},
        "customdata": counts,
        "hovertemplate": "%{customdata} clips, %{y:.0%} right<extra></extra>",
        "cliponaxis": False,
    }
    percent = {"range": [0, 1.06], "tickformat": ".0%", "dtick": 0.25}
    return new_figure(
        [ideal | {"hoverinfo": "skip"}, found],
        xaxis=axis("Confidence", **percent),
        yaxis=axis("Clips that were right", **percent),
        showlegend=False,
        margin={"t": 8},
    )
