"""Small vector operations that compile to SIMD code. They are for float32, unless they say otherwise."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from topicweft.kernels.simd.compiling import in_place, intrinsic
from topicweft.kernels.simd.lanes import LANES, Lanes, lane, store

f32: Any = np.float32  # numba, not mypy, types the arithmetic in a kernel
u64 = np.uint64  # an unsigned index spares the check for a negative one
EXP_LIMIT = f32(40)  # products of two such exponentials stay within float32


def aligned_zeros(n_rows: int, n_columns: int) -> np.ndarray:
    """Float64 zeros that start on a cache line. Lanes that straddle two lines load and store at half the speed."""
    space = np.zeros(n_rows * n_columns + LANES)
    first = -space.ctypes.data % 64 // space.itemsize
    return space[first : first + n_rows * n_columns].reshape(n_rows, n_columns)


def aligned_rows(n_rows: int, n_columns: int) -> np.ndarray:
    """Zeros with spare columns, so that every row starts on a cache line."""
    return aligned_zeros(n_rows, n_columns + -n_columns % LANES)


@intrinsic(lambda bits: bits.view(np.float32 if bits.dtype == np.int32 else np.float64))
def _float_from_bits(context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))

    return (types.float32 if bits == types.int32 else types.float64)(bits), generate


@intrinsic(lambda number: np.float64(number).view(np.uint64))
def _bits_of(context: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], ir.IntType(64))

    return types.uint64(types.float64), generate


@intrinsic(lambda address: None)
def _prefetch_address(context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [builder.inttoptr(arguments[0], cgutils.voidptr_t), number(0), number(3), number(1)])
        return context.get_dummy_value()

    return types.void(types.uintp), generate


@in_place()
def prefetch_from(row: np.ndarray, place: int) -> None:
    """Ask for the cache line at this place, which need not be within the row."""
    _prefetch_address(row.ctypes.data + np.uintp(row.itemsize * place))


@in_place()
def prefetch(row: np.ndarray) -> None:
    """Ask for a row ahead of its use. A large table of topics does not fit in the cache."""
    for place in range(0, len(row), 64 // row.itemsize):
        prefetch_from(row, place)


@in_place()
def exp32(x: np.float32) -> np.float32:
    """The exponential of x clipped to EXP_LIMIT. Unlike the C library's, it vectorises."""
    x = min(max(x, -EXP_LIMIT), EXP_LIMIT)
    twos = np.floor(x * f32(1.442695041) + f32(0.5))
    r = x - twos * f32(0.6931471806)
    tail = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    return (f32(1) + r * (f32(1) + r * (f32(0.5) + r * tail))) * _float_from_bits(
        np.int32((np.int32(twos) + 127) << 23)
    )


@in_place()
def exp64(x: float) -> float:
    """As `exp32`, to 13 digits, for a float64 between -700 and 700."""
    twos = np.floor(x * 1.4426950408889634 + 0.5)
    r = x - twos * 0.6931471805599453
    tail = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800 + r / 39916800))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * tail)))))
    return series * _float_from_bits((np.int64(np.int32(twos)) + 1023) << 52)


@in_place()
def log64(x: float) -> float:
    """The logarithm of a positive, normal float64, to 15 digits. It vectorises."""
    bits = _bits_of(x)
    biased = (bits + u64(0x00095F619980C433)) >> u64(52)  # the exponent that leaves a factor near 1
    factor = _float_from_bits(bits - ((biased - u64(1023)) << u64(52)))
    s = (factor - 1) / (factor + 1)
    z = s * s
    tail = 2 / 9 + z * (2 / 11 + z * (2 / 13 + z * (2 / 15 + z * (2 / 17 + z * (2 / 19)))))
    series = 2 + z * (2 / 3 + z * (2 / 5 + z * (2 / 7 + z * tail)))
    return (float(np.int32(biased)) - 1023) * 0.6931471805599453 + s * series


@in_place()
def store_some(row: np.ndarray, start: int, values: Lanes) -> None:
    """Store as many lanes as the row has room for, in either precision."""
    if start + LANES <= len(row):
        store(row, start, values)
    else:
        for k in range(LANES - 1):
            if start + k < len(row):
                row[np.uint64(start + k)] = lane(values, k)


@in_place()
def dot(a: np.ndarray, b: np.ndarray) -> Any:
    total = f32(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@in_place()
def add_scaled(target: np.ndarray, scale: np.float32, source: np.ndarray) -> None:
    for k in range(len(source)):
        target[k] += scale * source[k]


@in_place()
def set_scaled(target: np.ndarray, scale: np.float32, source: np.ndarray) -> None:
    for k in range(len(source)):
        target[k] = scale * source[k]


@in_place()
def set_product(target: np.ndarray, scale: np.float32, a: np.ndarray, b: np.ndarray) -> None:
    for k in range(len(a)):
        target[k] = scale * a[k] * b[k]


@in_place()
def fill(target: np.ndarray, value: np.float32) -> None:
    for k in range(len(target)):
        target[k] = value


@in_place()
def largest(a: np.ndarray) -> np.float32:
    top = a[0]
    for k in range(len(a)):
        if a[k] > top:
            top = a[k]
    return top


@in_place()
def set_softmax(target: np.ndarray, logits: np.ndarray) -> None:
    top, total = largest(logits), f32(0)
    for k in range(len(logits)):
        target[k] = exp32(logits[k] - top)
        total += target[k]
    for k in range(len(logits)):
        target[k] *= f32(1) / total
