"""The two papers' methods written plainly on NumPy, SciPy, OpenCV, pymoo and scikit-learn."""

from math import isqrt

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import ElementwiseProblem
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from scipy.signal import hilbert
from sklearn.neural_network import BernoulliRBM, MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from benchmarks.peers import wav

Split = tuple[np.ndarray, np.ndarray]


def components(window: np.ndarray, depth: int) -> list[np.ndarray]:
    found = layer = [window.astype(float)]
    for lag in 2 ** np.arange(depth):
        layer = [(q[:-lag] + sign * q[lag:]) / 2 for q in layer for sign in (1, -1)]
        found = found + layer
    return found


def image_shape(n: int) -> tuple[int, int]:
    shapes = ((n // cols // 2 * 2, cols) for cols in range(isqrt(n) // 2 * 2, 0, -2))
    return next((rows, cols) for rows, cols in shapes if n - rows * cols < rows)


def gray_image(component: np.ndarray) -> np.ndarray:
    rows, cols = image_shape(len(component))
    a = component[: rows * cols].reshape(rows, cols)
    return ((a - a.min()) / (np.ptp(a) or 1) * 255).astype(np.uint8)


def ring(radius: int) -> set[tuple[int, int]]:
    octant = [(x, y) for x in range(radius + 1) if x <= (y := round((radius**2 - x**2) ** 0.5))]
    return {(s * a, t * b) for x, y in octant for a, b in ((x, y), (y, x)) for s in (1, -1) for t in (1, -1)}


def corners(
    image: np.ndarray, offsets: set[tuple[int, int]], radius: int, threshold: int, count: int
) -> np.ndarray:
    rows, cols = image.shape
    wide = image.astype(np.int16)
    around = np.stack(
        [wide[radius + y : rows - radius + y, radius + x : cols - radius + x] for x, y in offsets]
    )
    centre = wide[radius:-radius, radius:-radius]
    brighter, darker = (around >= centre + threshold).sum(0), (around <= centre - threshold).sum(0)
    return np.pad((brighter > count) | (darker > count), radius)


def gabor_bank(orientations: int, sigma: float, kernel_size: int) -> list[np.ndarray]:
    wavelength = 2 * (sigma + np.sqrt(np.log(2)) / np.pi) / sigma
    y, x = np.indices((kernel_size, kernel_size)) - (kernel_size - 1) / 2
    bell = np.exp(-(x**2 + y**2) / (2 * sigma**2)) / (2 * np.pi * sigma**2)
    angles = np.pi * np.arange(orientations) / orientations
    return [
        (bell * np.cos(2 * np.pi * (x * np.cos(a) + y * np.sin(a)) / wavelength)).astype("f4") for a in angles
    ]


def mhd_gabor(
    windows: np.ndarray,
    *,
    depth: int = 3,
    radius: int = 4,
    threshold: int = 3,
    count: int = 12,
    orientations: int = 6,
    sigma: float = 4.0,
    kernel_size: int = 11,
) -> np.ndarray:
    bank, offsets = gabor_bank(orientations, sigma, kernel_size), ring(radius)

    def histogram(component: np.ndarray) -> np.ndarray:
        image = gray_image(component)
        points = corners(image, offsets, radius, threshold, count)
        responses = np.stack([cv2.filter2D(image, cv2.CV_32F, kernel)[points] for kernel in bank])
        return np.bincount(responses.argmax(0), responses.max(0), orientations)

    return np.array([np.concatenate([histogram(c) for c in components(w, depth)]) for w in windows])


def swsf(windows: np.ndarray, *, width: int = 2, overlap: float = 0.0) -> np.ndarray:
    n = windows.shape[-1]
    envelope = np.abs(hilbert(windows - windows.mean(-1, keepdims=True)))
    spectrum = np.abs(np.fft.rfft(envelope - envelope.mean(-1, keepdims=True)))[..., : n // 2] * 2 / n
    return sliding_window_view(spectrum, width, -1)[..., :: round(width * (1 - overlap)), :].sum(-1)


def svm_accuracy(features: np.ndarray, labels: np.ndarray, split: Split) -> float:
    train, test = split
    scaled = (features - features[train].mean(0)) / np.where(
        (spread := features[train].std(0)) > 0, spread, 1
    )
    return SVC(gamma="auto").fit(scaled[train], labels[train]).score(scaled[test], labels[test])


def select(features: np.ndarray, labels: np.ndarray, split: Split, generations: int) -> np.ndarray:
    class Subsets(ElementwiseProblem):
        def _evaluate(self, mask: np.ndarray, out: dict, *args: object, **kwargs: object) -> None:
            out["F"] = (
                [1 - svm_accuracy(features[:, mask], labels, split), mask.sum()]
                if mask.any()
                else [1, len(mask)]
            )

    search = NSGA2(
        pop_size=30,
        sampling=BinaryRandomSampling(),
        crossover=TwoPointCrossover(prob=0.6),
        mutation=BitflipMutation(prob=0.6),
    )
    front = minimize(
        Subsets(n_var=features.shape[1], n_obj=2, xl=0, xu=1, vtype=bool),
        search,
        ("n_gen", generations),
        seed=0,
    )
    return front.X[np.lexsort(front.F.T[::-1])[0]]


def dbn(features: np.ndarray, labels: np.ndarray, split: Split, epochs: int) -> float:
    """The accuracy of two RBMs and a network of the paper's shape, trained for as many epochs."""

    class Pretrain(BernoulliRBM):
        def transform(self, x: np.ndarray) -> np.ndarray:
            BernoulliRBM(**self.get_params()).fit(super().transform(x))
            return x

    network = MLPClassifier(
        (100, 100),
        activation="logistic",
        batch_size=32,
        max_iter=epochs,
        n_iter_no_change=epochs,
        learning_rate_init=0.003,
        random_state=0,
    )
    pipeline = make_pipeline(
        MinMaxScaler(), Pretrain(100, batch_size=32, n_iter=epochs, random_state=0), network
    )
    train, test = split
    return pipeline.fit(features[train], labels[train]).score(features[test], labels[test])


def table(transform: str, files: list[str], window: int, output: str) -> None:
    measure = {"mhd_gabor": mhd_gabor, "swsf": swsf}[transform]
    np.save(output, [measure(wav.windows(file, window).reshape(-1, window)) for file in files])
