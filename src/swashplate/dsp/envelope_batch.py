"""Envelope spectra of many short windows, one window in each lane of a vector.

A library's FFT spreads over four lanes at most, and it is nearly all of the work. Here a real signal
of N samples is read as N/2 complex points, even samples real and odd ones imaginary. A window's
result does not depend on the windows beside it.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from swashplate.compiled import kernel
from swashplate.dsp.envelope import envelope_amplitudes
from swashplate.dsp.lanes import (
    LANES,
    Floats,
    Lanes,
    aligned_empty,
    load,
    magnitude,
    repeat,
    round_up,
    store,
    transpose,
)

_POINT = 2 * LANES  # real parts, then imaginary parts
_RADICES = (4, 2, 3, 5, 7, 11, 13)
_MOST_SAMPLES = 1 << 14  # a vector of longer windows outgrows the cache


def empty_batch(windows: int, samples: int) -> Floats:
    """Return room for some windows, in whole vectors both ways, with zeros in the surplus."""
    batch = aligned_empty((round_up(windows, LANES), round_up(samples, LANES)))
    batch[windows:], batch[:, samples:] = 0, 0
    return batch


def batch_envelope_amplitudes(batch: Floats, windows: int, samples: int) -> Floats:
    """Return rows that start with `envelope_amplitudes` of mean-free windows. The batch is overwritten."""
    plan = _plan(samples)
    if plan is None:
        return envelope_amplitudes(batch[:windows, :samples], samples)
    work = aligned_empty((3, (batch.shape[1] + LANES) * LANES))
    _envelope_amplitudes(batch, *plan, work)
    return batch


@lru_cache(maxsize=16)
def _plan(samples: int) -> tuple[NDArray[np.intp], Floats] | None:
    """Return the FFT's radices and the cosines and sines round a circle, if the length suits the kernel."""
    if samples % 2 or not 4 <= samples <= _MOST_SAMPLES:
        return None
    radices, rest = [], samples // 2
    for radix in _RADICES:
        while rest % radix == 0:
            radices.append(radix)
            rest //= radix
    if rest > 1:
        return None
    angles = 2 * np.pi * np.arange(samples) / samples
    return np.array(radices, np.intp), np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


@kernel(forceinline=True)
def _point(work: Floats, at: int) -> tuple[Lanes, Lanes]:
    return load(work, at, LANES), load(work, at + LANES, LANES)


@kernel(forceinline=True)
def _rotation(circle: Floats, angle: int) -> tuple[float, float]:
    return circle[np.uintp(angle), 0], circle[np.uintp(angle), 1]  # unsigned: no test for negative indices


@kernel(forceinline=True)
def _turned(real: Lanes, imaginary: Lanes, circle: Floats, angle: int) -> tuple[Lanes, Lanes]:
    """Multiply by ``exp(-2j * pi * angle / len(circle))``."""
    cosine, sine = _rotation(circle, angle)
    return real * cosine + imaginary * sine, imaginary * cosine - real * sine


@kernel(forceinline=True)
def _put(work: Floats, at: int, point: tuple[Lanes, Lanes]) -> None:
    store(work, at, point[0])
    store(work, at + LANES, point[1])


@kernel(forceinline=True)
def _two_points(work: Floats, at: int, apart: int, to: int, beside: int, circle: Floats, angle: int) -> None:
    (ar, ai), (br, bi) = _point(work, at), _point(work, at + apart)
    _put(work, to, (ar + br, ai + bi))
    _put(work, to + beside, _turned(ar - br, ai - bi, circle, angle))


@kernel(forceinline=True)
def _four_points(work: Floats, at: int, apart: int, to: int, beside: int, circle: Floats, angle: int) -> None:
    (ar, ai), (br, bi) = _point(work, at), _point(work, at + apart)
    (cr, ci), (dr, di) = _point(work, at + 2 * apart), _point(work, at + 3 * apart)
    ar, ai, cr, ci = ar + cr, ai + ci, ar - cr, ai - ci
    br, bi, dr, di = br + dr, bi + di, br - dr, bi - di
    _put(work, to, (ar + br, ai + bi))
    _put(work, to + beside, _turned(cr + di, ci - dr, circle, angle))
    _put(work, to + 2 * beside, _turned(ar - br, ai - bi, circle, 2 * angle))
    _put(work, to + 3 * beside, _turned(cr - di, ci + dr, circle, 3 * angle))


@kernel(forceinline=True)
def _odd_points(
    work: Floats, at: int, apart: int, to: int, beside: int, circle: Floats, angle: int, radix: int
) -> None:
    """Inputs n and -n share a cosine and a sine, and so do outputs k and -k."""
    real, imaginary = _point(work, at)
    for n in range(1, radix):
        ar, ai = _point(work, at + n * apart)
        real, imaginary = real + ar, imaginary + ai
    _put(work, to, (real, imaginary))
    for k in range(1, radix // 2 + 1):
        real, imaginary = _point(work, at)
        odd_real = odd_imaginary = repeat(np.float32(0), LANES)
        turn = 0
        for n in range(1, radix // 2 + 1):
            turn += k if turn + k < radix else k - radix
            (ar, ai), (br, bi) = _point(work, at + n * apart), _point(work, at + (radix - n) * apart)
            cosine, sine = _rotation(circle, turn * apart // LANES)
            real, imaginary = real + (ar + br) * cosine, imaginary + (ai + bi) * cosine
            odd_real, odd_imaginary = odd_real + (ai - bi) * sine, odd_imaginary + (br - ar) * sine
        _put(work, to + k * beside, _turned(real + odd_real, imaginary + odd_imaginary, circle, k * angle))
        real, imaginary = real - odd_real, imaginary - odd_imaginary
        _put(work, to + (radix - k) * beside, _turned(real, imaginary, circle, (radix - k) * angle))


@kernel()
def _fft_pass(work: Floats, source: int, target: int, radix: int, done: int, circle: Floats) -> None:
    """One pass of Stockham's FFT, after passes whose radices multiply to `done`.

    Each small DFT reads points that lie `apart` and writes them `beside` each other, the k-th turned k times.
    """
    share = len(circle) // 2 // radix
    apart, beside = share * _POINT, done * _POINT
    for first in range(0, share, done):
        for offset in range(done):
            at, to = source + (first + offset) * _POINT, target + (radix * first + offset) * _POINT
            if radix == 4:
                _four_points(work, at, apart, to, beside, circle, 2 * first)
            elif radix == 2:
                _two_points(work, at, apart, to, beside, circle, 2 * first)
            else:
                _odd_points(work, at, apart, to, beside, circle, 2 * first, radix)


@kernel()
def _fft(work: Floats, source: int, radices: NDArray[np.intp], circle: Floats) -> tuple[int, int]:
    """Transform the row at `source` by way of rows 1 and 2; return where the result and the other start."""
    stride, done = work.shape[1], 1
    for radix in radices:
        target = 2 * stride if source == stride else stride
        _fft_pass(work, source, target, radix, done, circle)
        source, done = target, done * radix
    return source, 3 * stride - source


@kernel()
def _envelope_amplitudes(batch: Floats, radices: NDArray[np.intp], circle: Floats, work: Floats) -> None:
    samples, stride = len(circle), batch.shape[1]
    points, zero = samples // 2, repeat(np.float32(0), LANES)
    signal = int(np.intp(0))  # row 0 of `work`; a literal 0 would compile the FFT a second time
    for start in range(0, batch.size, LANES * stride):
        for n in range(0, samples, LANES):
            transpose(batch, start + n, stride, work, n * LANES, LANES)

        # With Z the points' DFT and t = 2 pi k / N, that of the Hilbert transform's points is
        # i sin(t) Z[k] + cos(t) conj(Z[-k]). A forward FFT of the conjugate inverts it, but for signs.
        spectrum, spare = _fft(work, signal, radices, circle)
        _put(work, spare, (zero, zero))
        for k in range(1, points):
            (ar, ai), (br, bi) = (
                _point(work, spectrum + k * _POINT),
                _point(work, spectrum + (points - k) * _POINT),
            )
            cosine, sine = _rotation(circle, k)
            _put(work, spare + k * _POINT, (br * cosine - ai * sine, bi * cosine - ar * sine))
        hilbert, _ = _fft(work, spare, radices, circle)
        for at in range(0, samples * LANES, LANES):
            store(work, at, magnitude(load(work, at, LANES), load(work, hilbert + at, LANES) * (1 / points)))

        # The even and the odd samples' DFTs are the symmetric and the antisymmetric part of Z.
        spectrum, spare = _fft(work, signal, radices, circle)
        store(work, spare, zero)  # the envelope's mean
        for k in range(1, points):
            (ar, ai), (br, bi) = (
                _point(work, spectrum + k * _POINT),
                _point(work, spectrum + (points - k) * _POINT),
            )
            odd_real, odd_imaginary = _turned(ai + bi, br - ar, circle, k)
            amplitude = magnitude(ar + br + odd_real, ai - bi + odd_imaginary) * (1 / samples)
            store(work, spare + k * LANES, amplitude)
        for k in range(0, points, LANES):
            transpose(work, spare + k * LANES, LANES, batch, start + k, stride)
