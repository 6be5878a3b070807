"""Eight floats as one value in a kernel, written as portable LLVM code. They take +, -, * and /.

Numba vectorises a plain loop well, but cannot keep several sums in registers or treat a row's end as a whole block.
Lanes have the precision of the number or the contiguous row that they come from.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from topicweft.kernels.simd.compiling import intrinsic

LANES = 8
Lanes = Any  # without the compiler, an array of that length

_INTEGERS = ir.VectorType(cgutils.int32_t, LANES)
_PLACES = _INTEGERS(list(range(LANES)))
_extending: Any = extending  # its stubs are incomplete


class _LanesType(types.Type):
    def __init__(self, number: Any) -> None:
        self.number = number
        super().__init__(f"lanes({number})")


@_extending.register_model(_LanesType)
class _LanesModel(_extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.number].get_value_type(), LANES))


def _emitting(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """What an intrinsic returns. `emit` takes the builder and the arguments, with each array unpacked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        unpacked = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return emit(builder, *unpacked)

    return signature, generate


def _contiguous(row: Any) -> Any:
    return row.copy(ndim=1, layout="C")


def _repeat(builder: Any, value: Any) -> Any:
    blank = ir.VectorType(value.type, LANES)(None)
    return builder.shuffle_vector(builder.insert_element(blank, value, cgutils.int32_t(0)), blank, _INTEGERS(None))


def _address(builder: Any, row: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(row.data, [start]), ir.VectorType(row.data.type.pointee, LANES).as_pointer())


def _block(row: np.ndarray, start: int) -> np.ndarray:
    """As in compiled code, a block may lie past the row's end, in a later row of the same table."""
    return np.lib.stride_tricks.as_strided(row, (start + LANES,))[start:]


def _padded_block(row: np.ndarray, start: int) -> np.ndarray:
    block, rest = np.zeros(LANES, row.dtype), row[start : start + LANES]
    block[: len(rest)] = rest
    return block


def _mantissa_and_exponent(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    exponent = np.rint(np.log2(values))
    return values / np.exp2(exponent), exponent


@intrinsic(lambda number: np.full(LANES, number))
def spread(context: Any, number: Any) -> Any:
    """The number in every lane."""
    return _emitting(_LanesType(number)(number), _repeat)


@intrinsic(lambda row, start: _block(row, start).copy())
def load(context: Any, row: Any, start: Any) -> Any:
    """row[start : start + LANES], which must be whole."""

    def emit(builder: Any, row: Any, start: Any) -> Any:
        return builder.load(_address(builder, row, start), align=4)

    return _emitting(_LanesType(row.dtype)(_contiguous(row), types.intp), emit)


@intrinsic(_padded_block)
def load_rest(context: Any, row: Any, start: Any) -> Any:
    """As `load`, with zeros past the row's end."""
    name = f"llvm.masked.load.v{LANES}f{row.dtype.bitwidth}.p0"

    def emit(builder: Any, row: Any, start: Any) -> Any:
        address, left = _address(builder, row, start), builder.trunc(builder.sub(row.nitems, start), cgutils.int32_t)
        within, floats = builder.icmp_signed("<", _PLACES, _repeat(builder, left)), address.type.pointee
        arguments = address, cgutils.int32_t(4), within, floats(None)
        kind = ir.FunctionType(floats, [argument.type for argument in arguments])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    return _emitting(_LanesType(row.dtype)(_contiguous(row), types.intp), emit)


@intrinsic(lambda row, start, values: np.copyto(_block(row, start), values))
def store(context: Any, row: Any, start: Any, values: Any) -> Any:
    def emit(builder: Any, row: Any, start: Any, values: Any) -> None:
        builder.store(values, _address(builder, row, start), align=4)

    return _emitting(types.void(_contiguous(row), types.intp, _LanesType(row.dtype)), emit)


@intrinsic(lambda values, place: values[place])
def lane(context: Any, values: Any, place: Any) -> Any:
    return _emitting(values.number(values, types.intp), lambda builder, *both: builder.extract_element(*both))


@intrinsic(lambda values, place: np.where(np.arange(LANES) == place, 0, values))
def without_lane(context: Any, values: Any, place: Any) -> Any:
    """The values with a zero at this place, if it is one of theirs."""

    def emit(builder: Any, values: Any, place: Any) -> Any:
        return builder.select(builder.icmp_signed("==", _PLACES, _repeat(builder, place)), values.type(None), values)

    return _emitting(values(values, types.int32), emit)


@intrinsic(lambda first, second: np.where(first > second, first, second))
def larger(context: Any, first: Any, second: Any) -> Any:
    def emit(builder: Any, first: Any, second: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", first, second), first, second)

    return _emitting(first(first, first), emit)


@intrinsic(np.cumsum)
def running_sums(context: Any, values: Any) -> Any:
    def emit(builder: Any, values: Any) -> Any:
        for places in ([8, 0, 1, 2, 8, 4, 5, 6], [8, 8, 0, 1, 8, 8, 4, 5], [8, 8, 8, 8, 3, 3, 3, 3]):  # 8 is a zero
            values = builder.fadd(values, builder.shuffle_vector(values, values.type(None), _INTEGERS(places)))
        return values

    return _emitting(values(values), emit)


@intrinsic(lambda values, limit: int(np.count_nonzero(values <= limit)))
def count_up_to(context: Any, values: Any, limit: Any) -> Any:
    """How many lanes are no more than the limit."""

    def emit(builder: Any, values: Any, limit: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", values, _repeat(builder, limit)), ir.IntType(LANES))
        return builder.ctpop(builder.zext(bits, cgutils.intp_t))

    return _emitting(types.intp(values, values.number), emit)


@intrinsic(lambda several: np.sum(several, axis=1))
def sum_each(context: Any, several: Any) -> Any:
    """From a tuple of LANES values, one whose lane i is the sum of value i."""

    def emit(builder: Any, several: Any) -> Any:
        sums = cgutils.unpack_tuple(builder, several, LANES)
        neighbours = [0, 2, 8, 10, 4, 6, 12, 14], [1, 3, 9, 11, 5, 7, 13, 15]
        halves = [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]
        for sides in (neighbours, neighbours, halves):
            pairs = zip(sums[::2], sums[1::2], strict=True)
            sums = [builder.fadd(*(builder.shuffle_vector(*two, _INTEGERS(side)) for side in sides)) for two in pairs]
        return sums[0]

    return _emitting(several.dtype(types.UniTuple(several.dtype, LANES)), emit)


@intrinsic(lambda several: tuple(np.transpose(several)))
def transpose(context: Any, several: Any) -> Any:
    """From a tuple of LANES values, the tuple whose value i has lane i of each."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = cgutils.unpack_tuple(builder, arguments[0], LANES)
        for bit in (1, 2, 4):  # swap this bit between a row's number and a lane's
            low = _INTEGERS([i - bit + LANES if i & bit else i for i in range(LANES)])
            high = _INTEGERS([i + LANES if i & bit else i + bit for i in range(LANES)])
            rows = [
                builder.shuffle_vector(rows[i & ~bit], rows[i | bit], high if i & bit else low) for i in range(LANES)
            ]
        return context.make_tuple(builder, signature.return_type, rows)

    rows = types.UniTuple(several.dtype, LANES)
    return rows(rows), generate


@intrinsic(lambda values: (np.rint(values), np.exp2(np.rint(values))))
def nearest_power(context: Any, values: Any) -> Any:
    """The whole number n nearest to a float64 between -1022 and 1023, and 2 ** n."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, longs = arguments[0].type, ir.VectorType(ir.IntType(64), LANES)
        magic = floats([1.5 * 2**52 + 1023] * LANES)  # adding it leaves the biased exponent in the lowest bits
        shifted = builder.fadd(arguments[0], magic)
        power = builder.bitcast(builder.shl(builder.bitcast(shifted, longs), longs([52] * LANES)), floats)
        return context.make_tuple(builder, signature.return_type, [builder.fsub(shifted, magic), power])

    doubles = _LanesType(types.float64)
    return types.UniTuple(doubles, 2)(doubles), generate


@intrinsic(_mantissa_and_exponent)
def split_exponent(context: Any, values: Any) -> Any:
    """m and e such that a positive float32 is m * 2 ** e, with m between the roots of a half and of two."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, bits, shift = arguments[0].type, builder.bitcast(arguments[0], _INTEGERS), _INTEGERS([23] * LANES)
        exponent = builder.ashr(builder.sub(bits, _INTEGERS([0x3F3504F3] * LANES)), shift)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), floats)
        return context.make_tuple(builder, signature.return_type, [mantissa, builder.sitofp(exponent, floats)])

    singles = _LanesType(types.float32)
    return types.UniTuple(singles, 2)(singles), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @_extending.type_callable(operation)
    def result(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, _LanesType) and left == right else None

    @_extending.lower_builtin(operation, _LanesType, _LanesType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=["contract"])


for _operation, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _operation), _instruction)
