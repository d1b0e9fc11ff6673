"""TSFEL's default features, with the recordings spread over every core."""

from concurrent.futures import ProcessPoolExecutor

import pandas as pd
import tsfel

from benchmarks.peers.wav import read


def count_features(files: list[str]) -> int:
    with ProcessPoolExecutor() as pool:
        return pd.concat(pool.map(_features, files)).shape[1]


def _features(file: str) -> pd.DataFrame:
    rate, samples = read(file)
    return tsfel.time_series_features_extractor(tsfel.get_features_by_domain(), samples.T, fs=rate, verbose=0)
