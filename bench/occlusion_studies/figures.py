"""Figures 4 to 6 of Uray, Bischof and Mayer."""

from collections.abc import Callable, Iterator

import numpy as np
from common import data, occluders, timing
from matplotlib.figure import Figure

from fisherline import RobustLDA

from . import SEEDS, TITLES
from .streams import FIRST, PAPER, Stream

CURVES = {
    "batch, clean images": (Stream.in_batches, {"color": "black", "linestyle": ":"}),
    "true masks": (lambda of: of.learnt(true_masks=True), {"color": "#009e73", "linestyle": "--"}),
    "repair off": (lambda of: of.learnt(repair="off"), {"color": "#999999"}),
    "the paper's repair": (Stream.learnt_as_in_the_paper, {"color": "#d55e00"}),
    "default repair": (Stream.learnt, {"color": "#0072b2"}),
}
OCCLUDERS = {
    "salt": "salt and pepper",
    "square": "black square",
    "hbar": "white bar",
    "vbar": "grey bar",
}


def _curve(name: str, kind: str, method: Callable[[Stream], Iterator[RobustLDA]]) -> np.ndarray:
    """Accuracy after each step. Algorithm 1 is slow, so there is one seed."""
    stream = Stream(name, kind, 0.2, SEEDS[0])
    X, y = (part[:: 3 if name == "coil20" else 1] for part in stream.test)
    return np.array([100 * model.score(X, y) for model in method(stream)])


def _accuracy_figure(kinds: tuple[str, ...], batch: dict[str, np.ndarray]) -> Figure:
    figure = Figure((8, 5.6), layout="constrained")
    for kind, row in zip(kinds, figure.subplots(2, 2), strict=True):
        for name, axes in zip(FIRST, row, strict=True):
            ends = []
            for curve, (method, style) in CURVES.items():
                accuracy = (
                    batch[name] if method is Stream.in_batches else _curve(name, kind, method)
                )
                axes.plot(FIRST[name] + np.arange(len(accuracy)), accuracy, label=curve, **style)
                ends.append(accuracy[-1])
            ends.append(_curve(name, kind, lambda of: of.learnt(repair="off", **PAPER))[-1])
            timing.print_row([TITLES[name], kind, *(f"{end:.1f}" for end in ends)])
            axes.set(title=f"{TITLES[name]}, {OCCLUDERS[kind]}", ylim=(None, 101))
            axes.set(xlabel="images of each class", ylabel="accuracy, %")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, fontsize="small"
    )
    return figure


def _outlier_figure() -> Figure:
    """The first occluded lesson. It shows Sheffield's faces, which may not be published."""
    titles = [
        "occluded",
        "paper: outliers",
        "paper: repaired",
        "default: outliers",
        "default: repaired",
    ]
    figure = Figure((8, 7.6), layout="constrained")
    for person, (kind, row) in enumerate(zip(occluders.PAPER, figure.subplots(4, 5), strict=True)):
        stream = Stream("sheffield", kind, 0.2, SEEDS[0])
        pictures = [stream.X[[stream.start + person]]]
        for model in RobustLDA("paper", **PAPER), RobustLDA():
            model.fit(stream.X[: stream.start], stream.y[: stream.start])
            repaired, mask = model.repair(pictures[0])
            pictures += [255 * mask, repaired]
        for axes, picture, title in zip(row, pictures, titles, strict=True):
            axes.imshow(picture[0], cmap="gray", vmin=0, vmax=255)
            axes.set(title=title if person == 0 else "", xticks=[], yticks=[])
    return figure


def draw() -> None:
    data.OUTPUT.mkdir(exist_ok=True)
    batch = {name: _curve(name, "none", Stream.in_batches) for name in FIRST}
    timing.print_header(["Set", "Occluder", *CURVES, "the paper's settings, no repair"], 2)
    figures = [
        _accuracy_figure(kinds, batch) for kinds in (occluders.PAPER[:2], occluders.PAPER[2:])
    ]
    for number, figure in enumerate([*figures, _outlier_figure()], start=4):
        figure.savefig(path := data.OUTPUT / f"robust-figure-{number}.png", dpi=100)
        print(path)
