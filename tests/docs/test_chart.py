"""The chart of `./dev bench` shows the figures that it is given."""

import re
from xml.etree import ElementTree

import pytest

from tests.bench.chart import draw


def test_marks_lie_at_their_figures() -> None:
    speedups = {"slow": {"cc": 0.25, "pragmacc": 1.0}, "a<b": {"Polly": 0.5, "pragmacc": 4.0}}
    svg = ElementTree.fromstring(draw(speedups, "2 threads & more"))
    places = {
        path[0].text: [float(each) for each in re.findall(r"[\d.]+", path.attrib["transform"])]
        for path in svg.findall("{*}path")
    }
    ticks = {text.text: float(text.attrib["x"]) for text in svg.findall("{*}text")}
    assert places["slow, cc: 0.25"][0] == ticks["1/4"]
    assert places["a<b, pragmacc: 4.00"][0] == ticks["4"]
    assert ticks["4"] - ticks["1"] == pytest.approx(ticks["1"] - ticks["1/4"])
    assert places["a<b, Polly: 0.50"][1] < places["slow, cc: 0.25"][1]
    assert "2 threads & more" in ticks
    assert "Halide" not in ticks
