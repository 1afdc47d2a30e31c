# Test input, written as a user would write it.
# mypy: ignore-errors
import ctypes
import itertools

counter = itertools.count(1)


def show(flat, h, w, text, flag, big, third):
    print(flat.tolist(), flat.readonly, h, w, ascii(text), flag, big, third)


def fill(grid):
    print(grid.format, grid.shape)
    for j, i in itertools.product(*map(range, grid.shape)):
        grid[j, i] = 10 * j + i + 0.5


def address(data):
    return ctypes.addressof(ctypes.c_ubyte.from_buffer(data))


def rotate(z, turns, absent):
    turns[0] += 1 if absent is None else 100
    return z * 1j


def remember(history, value):
    history.value = [*(history.value or []), value]


def recall(history):
    return sum(history)


def count():
    return next(counter)


def twice(value):
    return 2 * value


def fail(how, data, handle):
    if how == "write":
        data[0] = 1
    return 300 if how == "overflow" else 1 // data[0]
