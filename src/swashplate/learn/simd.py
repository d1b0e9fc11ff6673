"""Float32 arithmetic for kernels, written so that it runs on the processor's vector units.

BLAS is not used for the products: on matrices this small it spends much of its time packing them,
and its threads can only be limited for the whole process.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.extending import intrinsic
from numpy.typing import NDArray

from swashplate.compiled import kernel

Single = np.float32
Floats = NDArray[Single]

LANES = 16  # float32 values in the widest vector register
# Eight registers of sums hide the latency of a multiply-add; without AVX-512 a row takes two or more.
_TILE_ROWS = 8 if "+avx512f" in codegen.get_host_cpu_features() else 4
_EXP2 = tuple(np.float32(c) for c in (1.0, 0.69314698, 0.24022242, 0.05550734, 0.00967151, 0.00132647))


def padded(count: int) -> int:
    """Round up to whole vectors, so that loops have no scalar tail."""
    return -(-count // LANES) * LANES


def aligned(*shape: int, make: Callable[..., Floats] = np.zeros) -> Floats:
    """Return an array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    spare = make(size + LANES, np.float32)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + size].reshape(shape)


@kernel(fastmath={"contract"}, forceinline=True)
def exp(x: Single) -> Single:
    """Return e^x to about 1e-6, held within 2^-30 and 2^30 so that no slow subnormal number follows."""
    power = min(max(x * np.float32(1.442695041), np.float32(-30)), np.float32(30))
    whole = np.rint(power)
    part = power - whole
    c0, c1, c2, c3, c4, c5 = _EXP2
    two_to_whole = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return two_to_whole * (c0 + part * (c1 + part * (c2 + part * (c3 + part * (c4 + part * c5)))))


@kernel()
def multiply(out: Floats, left: Floats, right: Floats, keep: float) -> None:
    """Set ``out = keep * out + left @ right``.

    Both sides of `out` are `padded`. The rows of `out` and `right` are contiguous; `left` may be transposed.
    """
    for row in range(0, out.shape[0], _TILE_ROWS):
        for column in range(0, out.shape[1], LANES):
            _multiply_tile(out, left, right, np.float32(keep), row, column)  # type: ignore[call-arg]


@intrinsic
def _multiply_tile(_: Any, out: Any, left: Any, right: Any, keep: Any, row: Any, column: Any) -> Any:
    """One tile of `multiply`, summed in registers, which numba's own loops cannot be made to do."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)
        keep, row, column = arguments[3:]
        rows = [builder.add(row, row.type(offset)) for offset in range(_TILE_ROWS)]

        def address(matrix: int, *index: Any) -> Any:
            kind = signature.args[matrix]
            array = context.make_array(kind)(context, builder, arguments[matrix])
            return cgutils.get_item_pointer(context, builder, kind, array, index)

        def vector_at(matrix: int, row: Any) -> Any:
            return builder.bitcast(address(matrix, row, column), vector.as_pointer())

        def times(scalar: Any, values: Any) -> Any:
            first = builder.insert_element(vector(None), scalar, cgutils.int32_t(0))
            spread = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))
            return builder.fmul(spread, values, flags=["contract"])

        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        depth = builder.extract_value(context.make_array(right)(context, builder, arguments[2]).shape, 0)
        with cgutils.for_range(builder, depth) as loop:
            values = builder.load(vector_at(2, loop.index), align=4)
            for row, total in zip(rows, sums, strict=True):
                term = times(builder.load(address(1, row, loop.index)), values)
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for row, total in zip(rows, sums, strict=True):
            kept = times(keep, builder.load(vector_at(0, row), align=4))
            builder.store(builder.fadd(kept, builder.load(total)), vector_at(0, row), align=4)

    return types.void(out, left, right, keep, types.intp, types.intp), generate
