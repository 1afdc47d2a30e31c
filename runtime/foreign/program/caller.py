"""Runs in the embedded interpreter, once for each kernel: makes objects of C's arguments, and calls it.

Its globals already hold LINK, the address of python.c's `link`, and KERNEL, from embed.py.
"""

import atexit
import ctypes
import gc
import itertools
import linecache
import math
import sys
import traceback
import types
from pathlib import Path
from typing import Any

LINK: int = globals()["LINK"]
PATH, SOURCE, FUNCTION = globals()["KERNEL"]

BY_VALUE, BOXED, ARRAY, TEXT = range(4)
SCALARS: dict[str, Any] = {
    "?": ctypes.c_bool,
    "b": ctypes.c_byte,
    "B": ctypes.c_ubyte,
    "h": ctypes.c_short,
    "H": ctypes.c_ushort,
    "i": ctypes.c_int,
    "I": ctypes.c_uint,
    "l": ctypes.c_long,
    "L": ctypes.c_ulong,
    "f": ctypes.c_float,
    "d": ctypes.c_double,
    "g": ctypes.c_longdouble,
    "F": ctypes.c_float * 2,
    "D": ctypes.c_double * 2,
    "P": ctypes.c_size_t,
}
Longs = ctypes.POINTER(ctypes.c_long)
Call = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.POINTER(ctypes.c_void_p), Longs, ctypes.c_char_p)
Finish = ctypes.CFUNCTYPE(None)


class Parameter(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        *((name, ctypes.c_int) for name in ("how", "type", "rank", "is_const", "is_extent")),
        ("elements", ctypes.c_long),
    )


class Link(ctypes.Structure):
    _fields_ = (("parameters", ctypes.POINTER(Parameter)), ("call", Call), ("finish", Finish))


class Buffer(ctypes.Structure):
    """CPython's Py_buffer."""

    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("buf", "obj")),
        *((name, ctypes.c_ssize_t) for name in ("len", "itemsize")),
        *((name, ctypes.c_int) for name in ("readonly", "ndim")),
        ("format", ctypes.c_char_p),
        *((name, Longs) for name in ("shape", "strides", "suboffsets", "internal")),
    )


view_of_buffer = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.POINTER(Buffer))(
    ("PyMemoryView_FromBuffer", ctypes.pythonapi)
)
FORMATS = {
    code: {"F": b"Zf", "D": b"Zd"}.get(code, code.encode()) for code in SCALARS
}  # views point into these

# What all kernels of the program share. A handle is a number that is used once, so a stale one is noticed.
shared: Any = sys.modules.setdefault("_pragmacc", types.ModuleType("_pragmacc"))
if not hasattr(shared, "objects"):
    vars(shared).update(objects={}, numbers=itertools.count(0x70CC << 32), modules={}, kept=[])


def load(address: int, code: str) -> Any:
    cell = SCALARS[code].from_address(address)
    if code in "FD":
        return complex(*cell)
    if code != "P":
        return cell.value
    if cell.value and cell.value not in shared.objects:
        raise ValueError("a handle was not made by a Python kernel, or has been overwritten")
    return shared.objects.get(cell.value)


def store(address: int, code: str, value: Any) -> None:
    cell = SCALARS[code].from_address(address)
    if code in "FD":
        cell[:] = complex(value).real, complex(value).imag
    elif code == "P":
        shared.objects.pop(cell.value, None)
        cell.value = 0 if value is None else next(shared.numbers)
        if value is not None:
            shared.objects[cell.value] = value
    else:
        cell.value = value
        if code not in "?fdg" and cell.value != value:
            raise OverflowError(f"{value} does not fit its C type")


class Box:
    """A C scalar or handle behind a pointer: `box.value`, or `box[0]`."""

    __slots__ = ("address", "code")

    def __init__(self, address: int, code: str) -> None:
        self.address, self.code = address, code

    @property
    def value(self) -> Any:
        return load(self.address, self.code)

    @value.setter
    def value(self, value: Any) -> None:
        store(self.address, self.code, value)

    def __getitem__(self, index: int) -> Any:
        self.check(index)
        return self.value

    def __setitem__(self, index: int, value: Any) -> None:
        self.check(index)
        self.value = value

    @staticmethod
    def check(index: int) -> None:
        if index != 0:
            raise IndexError("a pointer with no extent holds one value; give an array its extent in C")


def view(address: int, code: str, axes: list[int], is_const: bool) -> Any:
    firsts, shape, strides = axes[::3], [max(count, 0) for count in axes[1::3]], axes[2::3]
    start = address + sum(first * stride for first, stride in zip(firsts, strides, strict=True))
    size, row = ctypes.sizeof(SCALARS[code]), ctypes.c_long * len(shape)
    fields = (start or LINK, None, size * math.prod(shape), size, is_const, len(shape), FORMATS[code])
    return view_of_buffer(Buffer(*fields, row(*shape), row(*strides)))


def argument(parameter: Parameter, address: int | None, code: str, axes: list[int]) -> Any:
    if parameter.how == ARRAY and (address or min(axes[1::3]) <= 0):
        return view(address or 0, code, axes, parameter.is_const)
    if not address:
        return None
    if parameter.how == TEXT:
        return ctypes.string_at(address).decode(errors="surrogateescape")
    return Box(address, code) if parameter.how == BOXED else load(address, code)


def module() -> Any:
    """One for each file, however many kernels it holds. Tracebacks show its text as it was built."""
    if PATH not in shared.modules:
        made = types.ModuleType(Path(PATH).stem)
        made.__file__ = PATH
        linecache.cache[PATH] = (len(SOURCE), None, SOURCE.decode(errors="replace").splitlines(True), PATH)
        sys.path.insert(0, str(Path(PATH).parent))
        sys.modules.setdefault(made.__name__, made)
        exec(compile(SOURCE, PATH, "exec"), vars(made))
        shared.modules[PATH] = made
    return shared.modules[PATH]


def takes_extents(function: Any) -> bool:
    """A function may leave out the parameters that only give the arrays' extents."""
    import inspect  # slow to load, and often not needed

    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        return False
    except ValueError:
        pass
    return True


def invoke(data: Any, axes: Any, codes: str) -> None:
    arguments, used = [], 0
    for index, parameter in enumerate(parameters):
        own = axes[used : used + 3 * parameter.rank]
        used += len(own)
        if passes_extents or not parameter.is_extent:
            arguments.append(argument(parameter, data[index], codes[index], own))
    result = function(*arguments)
    if codes[-1] != "v":
        store(data[len(parameters)], codes[-1], result)


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream and not stream.closed:
            stream.flush()


def describe(error: BaseException) -> int:
    """The address of the exception's text, without this file's frames."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != "<string>"]
    lines = traceback.format_exception_only(error) + traceback.format_list(frames)
    shared.kept.append(ctypes.create_string_buffer("".join(lines).rstrip().encode(errors="replace")))
    return ctypes.addressof(shared.kept[-1])


def call(data: Any, axes: Any, codes: bytes) -> int | None:
    if failure:
        return failure
    try:
        invoke(data, axes, codes.decode())
    except BaseException as error:
        return describe(error)
    finally:
        flush()
    return None


def finish() -> None:
    """Runs Python's exit handlers and closes its files. Its own way to end may wait for another thread."""
    atexit._run_exitfuncs()
    shared.objects.clear()
    for each in shared.modules.values():
        vars(each).clear()
    gc.collect()
    flush()


link = Link.from_address(LINK)
parameters = list(
    itertools.takewhile(lambda each: each.name, map(link.parameters.__getitem__, itertools.count()))
)
failure = None
try:
    function = getattr(module(), FUNCTION)
    passes_extents = not any(each.is_extent for each in parameters) or takes_extents(function)
except BaseException as error:
    failure = describe(error)
shared.kept.append(callbacks := (Call(call), Finish(finish)))
link.call, link.finish = callbacks
