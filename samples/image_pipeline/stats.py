"""Statistics of an image. Arrays arrive as views of C's own memory."""

import numpy as np


def measure(soft, mean, deviation):
    """Returns the histogram, which C holds as a handle."""
    pixels = np.asarray(soft)
    mean.value = pixels.mean(dtype=np.float64)
    deviation.value = pixels.std(dtype=np.float64)
    return np.bincount(pixels.astype(int).ravel() // 32, minlength=8)


def report(title, histogram):
    print(f"{title}: {histogram.tolist()}")
