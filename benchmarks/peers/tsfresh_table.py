"""tsfresh on every core, with its "efficient" features: the full set is quadratic in the length."""

import os

import numpy as np
import pandas as pd
from tsfresh import extract_features
from tsfresh.feature_extraction import EfficientFCParameters

from benchmarks.peers.wav import read


def count_features(files: list[str]) -> int:
    frames = [
        pd.DataFrame(read(file)[1].T.astype(np.float64)).rename(columns=str).assign(file=number)
        for number, file in enumerate(files)
    ]
    return extract_features(
        pd.concat(frames, ignore_index=True),
        column_id="file",
        default_fc_parameters=EfficientFCParameters(),
        n_jobs=os.cpu_count(),
        disable_progressbar=True,
    ).shape[1]
