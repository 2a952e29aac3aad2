"""Boosted LDA beside its peers, and the experiments of Tanigawa and Kurita's paper.

python bench/boosting.py [PART...]    # figures go to bench/out
"""

import argparse
import math
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from common import data, faces, occluders, timing
from common.timing import as_ratio, as_time, print_header, print_row
from lightgbm import LGBMClassifier
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.ndimage import affine_transform
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import GroupKFold, RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from fisherline import BoostedLDA


def paper(rounds: int | None = None, **settings: Any) -> BoostedLDA:
    return BoostedLDA(rounds, algorithm="paper", **settings)


def lightgbm() -> LGBMClassifier:
    return LGBMClassifier(n_estimators=300, verbose=-1)


def as_rows(images: data.Images) -> NDArray[np.float32]:
    """What the peers get: the pixels, with mean 0 and variance 1 in each image."""
    rows = images.reshape(len(images), -1).astype(np.float32)
    return (rows - rows.mean(axis=1, keepdims=True)) / (rows.std(axis=1, keepdims=True) + 1)


def five_times(images: data.Images, labels: NDArray) -> tuple[data.Images, NDArray]:
    """The images, their mirror images and three slightly warped copies."""
    rng, middle = np.random.default_rng(0), (np.array(images.shape[1:]) - 1) / 2

    def warp(image: data.Images) -> data.Images:
        angle, zoom = rng.uniform(-0.13, 0.13), rng.uniform(0.91, 1.09)
        matrix = zoom * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        offset = middle - matrix @ middle + rng.uniform(-1, 1, 2)
        return affine_transform(image, matrix, offset, order=1, mode="reflect")

    mirrored = images[:, :, ::-1]
    warped = [np.stack([warp(image) for image in copy]) for copy in (images, mirrored, images)]
    return np.concatenate([images, mirrored, *warped]), np.tile(labels, 5)


def ranking(labels: NDArray, scores: NDArray) -> list[str]:
    """The AUC, and the faces that are detected at 1% false alarms."""
    alarms, detected, _ = roc_curve(labels, scores)
    return [f"{roc_auc_score(labels, scores):.3f}", f"{detected[alarms <= 0.01].max():.1%}"]


def save(figure: Figure, name: str) -> None:
    data.OUTPUT.mkdir(exist_ok=True)
    figure.savefig(data.OUTPUT / name, dpi=90)
    print(f"\nWrote {data.OUTPUT / name}")


def show_signed(panel: plt.Axes, values: NDArray, title: str, clip: float = 1) -> None:
    limit = clip * abs(values).max()
    panel.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
    panel.set(title=title, xticks=[], yticks=[])


@cache
def cbcl_set(part: str) -> data.Labelled:
    return data.archive(f"cbcl/{part}")


@cache
def masked(sigma: float, basis: str = "pixels", marginals: str = "gaussian") -> BoostedLDA:
    """The paper's 100 rounds on CBCL."""
    return paper(mask_sigma=sigma, basis=basis, marginals=marginals).fit(*cbcl_set("train"))


def tables() -> None:
    """Ten-fold accuracy, as the mean of three shuffles."""
    sets = [load_iris(return_X_y=True), load_digits(return_X_y=True)]
    sets.append(make_moons(1000, noise=0.2, random_state=0))
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    print_header(["Ten-fold accuracy", "Iris", "Digits", "Two moons"])
    for name, model in {
        "Default": BoostedLDA(),
        "The paper's algorithm": paper(),
        "scikit-learn LDA": LinearDiscriminantAnalysis(),
        "RBF SVM": SVC(),
        "LightGBM": LGBMClassifier(verbose=-1),
    }.items():
        print_row([name, *(f"{cross_val_score(model, *s, cv=folds).mean():.1%}" for s in sets)])


def cbcl() -> None:
    """Faces and non-faces of 19×19 pixels."""
    train, (images, labels) = cbcl_set("train"), cbcl_set("test")
    print_header(["CBCL test set", "AUC", "Detected at 1% false alarms"])
    for name, model in {
        "Default with `mirror=True`": BoostedLDA(mirror=True),
        "Default": BoostedLDA(),
        "Default with no warped copies": BoostedLDA(n_copies=0),
        "Default on pixels": BoostedLDA(basis="pixels"),
        "Default with no mask": BoostedLDA(mask_sigma=math.inf),
    }.items():
        print_row([name, *ranking(labels, model.fit(*train).decision_function(images))])
    more, more_labels = five_times(*train)
    scores = lightgbm().fit(as_rows(more), more_labels).predict(as_rows(images), raw_score=True)
    print_row(["LightGBM, 300 trees, 5× augmented", *ranking(labels, scores)])
    for name, peer in {"RBF SVM": SVC(), "scikit-learn LDA": LinearDiscriminantAnalysis()}.items():
        scores = peer.fit(as_rows(train[0]), train[1]).decision_function(as_rows(images))
        print_row([name, *ranking(labels, scores)])


def speed() -> None:
    """Our times include warping and features. LightGBM gets its rows ready made."""
    train, (images, _) = cbcl_set("train"), cbcl_set("test")
    more, labels = five_times(*train)
    rows, unseen = as_rows(more), as_rows(images)
    ours, peer = BoostedLDA(mirror=True), lightgbm()
    print_header(["Work", "fisherline", "LightGBM", "Ratio"])

    def race(name: str, *jobs: timing.Job) -> None:
        own, other = timing.medians(*jobs)
        print_row([name, as_time(own), as_time(other), as_ratio(other / own)])

    race("Fit CBCL", lambda: ours.fit(*train), lambda: peer.fit(rows, labels))
    race("Predict 24,045 images", lambda: ours.predict(images), lambda: peer.predict(unseen))
    race("Predict one image", lambda: ours.predict(images[:1]), lambda: peer.predict(unseen[:1]))
    X, y = load_digits(return_X_y=True)
    ours, peer = BoostedLDA(), LGBMClassifier(verbose=-1)
    race("Fit digits, beside 100 trees", lambda: ours.fit(X, y), lambda: peer.fit(X, y))
    race("Predict 1,797 digits", lambda: ours.predict(X), lambda: peer.predict(X))


def iris() -> None:
    """Figure 2: the weights move to where two species overlap."""
    X, y = load_iris(return_X_y=True)
    model = paper(5).fit(X, y)
    votes = [np.zeros((len(y), 3)), *model.staged_decision_function(X)]
    figure, panels = plt.subplots(2, 4, figsize=(11, 4.6), layout="constrained")
    for (above, below), done in zip(panels.T, (0, 1, 2, 4), strict=True):
        # Each round multiplies a weight by exp(1 − 2·P(true class)), and the votes sum the P.
        weights = np.exp(-2 * votes[done][np.arange(len(y)), y])
        weights, points = weights / weights.mean(), model.coordinates(X, done)
        line = np.linspace(points[:, 0].min(), points[:, 0].max(), 200)
        for species in range(3):
            own, weight, colour = points[y == species], weights[y == species], f"C{species}"
            above.scatter(*own.T, s=3 + 9 * weight, c=colour, alpha=0.6, linewidths=0)
            below.hist(own[:, 0], line[::8], weights=weight, density=True, color=colour, alpha=0.4)
            mean = np.average(own[:, 0], weights=weight)
            variance = np.average((own[:, 0] - mean) ** 2, weights=weight)
            bell = np.exp(-((line - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
            below.plot(line, bell, c=colour)
        above.set(title=f"Round {done + 1}", xticks=[], yticks=[])
        below.set(xlabel="First axis", xticks=[], yticks=[])
    panels[0, 0].set_ylabel("Second axis")
    panels[1, 0].set_ylabel("Weighted marginals")
    save(figure, "boosting-iris.png")


def features() -> None:
    """Figure 3: the mask on the correlations, and the first axes with and without it."""
    images, labels = cbcl_set("train")
    figure, panels = plt.subplots(3, 7, figsize=(12, 5.6), layout="constrained")
    correlations, mask = np.corrcoef(as_rows(images).T), gaussian_mask(19, 1)
    for panel, (title, values) in zip(
        panels[0],
        {
            "Correlations": correlations,
            "Mask, σ = 1": mask,
            "Masked": correlations * mask,
            "Mean face": as_rows(images[labels == 1]).mean(axis=0).reshape(19, 19),
            "Mean non-face": as_rows(images[labels == 0]).mean(axis=0).reshape(19, 19),
        }.items(),
        strict=False,
    ):
        show_signed(panel, values, title)
    for panel in panels[0, 5:]:
        panel.set_axis_off()
    print_header(["Mask", "Pixels that hold 90% of an axis, median of rounds 1 to 7"])
    for row, sigma in zip(panels[1:], (1, math.inf), strict=True):
        axes = [masked(sigma).loadings(index) for index in range(7)]
        for index, (panel, axis) in enumerate(zip(row, axes, strict=True)):
            show_signed(panel, axis, f"σ = {sigma}, round {index + 1}")
        energy = [np.sort(axis.ravel() ** 2)[::-1].cumsum() for axis in axes]
        print_row([f"σ = {sigma}", int(np.median([(e < 0.9 * e[-1]).sum() + 1 for e in energy]))])
    save(figure, "boosting-features.png")


def sigma() -> None:
    """Figure 4: the width of the mask."""
    images, labels = cbcl_set("test")
    sigmas, curves = [0.5, 1, 2, 4, 8, math.inf], {"gaussian": [], "histogram": []}
    print_header(["σ", "AUC, Gaussian", "Detected", "Accuracy", "AUC, histogram", "Detected"])
    for width in sigmas:
        scores = {name: masked(width, "pixels", name).decision_function(images) for name in curves}
        gaussian, histogram = (ranking(labels, own) for own in scores.values())
        accuracy = np.mean((scores["gaussian"] > 0) == labels)
        print_row([width, *gaussian, f"{accuracy:.1%}", *histogram])
        for name, curve in curves.items():
            curve.append(roc_auc_score(labels, scores[name]))
    figure, panel = plt.subplots(figsize=(5, 3.2), layout="constrained")
    for name, curve in curves.items():
        panel.plot(list(map(str, sigmas)), curve, "o-", label=f"{name} marginals")
    panel.set(xlabel="σ in pixels", ylabel="AUC on the CBCL test set")
    panel.legend()
    save(figure, "boosting-sigma.png")


def gaussian_mask(side: int, sigma: float) -> NDArray:
    along = np.exp(-(np.subtract.outer(np.arange(side), np.arange(side)) ** 2) / (2 * sigma**2))
    return np.kron(along, along)


def haar_matrix(side: int) -> NDArray:
    """An orthonormal wavelet a row, from coarse to fine."""
    rows, intervals = [np.ones(side)], [(0, side)]
    for start, end in intervals:
        if end - start > 1:
            middle = (start + end + 1) // 2
            rows.append(np.zeros(side))
            rows[-1][start:middle], rows[-1][middle:end] = end - middle, start - middle
            intervals += [(start, middle), (middle, end)]
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def haar() -> None:
    """Figure 5: the mask in the Haar basis, and what it does on CBCL."""
    side, wavelets = 24, haar_matrix(24)
    basis, mask = np.kron(wavelets, wavelets), gaussian_mask(side, 5)
    in_haar = basis @ mask @ basis.T
    # An upright edge, a quarter of the image wide, left of the middle.
    edge = 5
    figure, panels = plt.subplots(1, 4, figsize=(11, 3), layout="constrained")
    show_signed(panels[0], mask, "G, σ = 5")
    show_signed(panels[1], in_haar, "H·G·Hᵀ", clip=0.002)
    show_signed(panels[2], basis[edge].reshape(side, side), "One Haar feature")
    show_signed(panels[3], (in_haar[edge] @ basis).reshape(side, side), "Its row, as an image")
    save(figure, "boosting-haar.png")

    images, labels = cbcl_set("test")
    print_header(["Haar basis, σ", "AUC", "Detected at 1% false alarms"])
    for width in (0.5, 1, 2, 5):
        print_row([width, *ranking(labels, masked(width, "haar").decision_function(images))])


def occlusion() -> None:
    """The paper's motive for the mask: training is clean, and a fifth of each test image hidden."""
    images, labels = cbcl_set("test")
    kinds = ["none", "square", "hbar", "photo"]
    hidden = [occluders.occlude(images, kind, 0.2, seed=0)[0] for kind in kinds]
    print_header(["AUC with 20% hidden", *kinds])
    for name, model in {
        "The paper's, σ = 1": masked(1),
        "The paper's, no mask": masked(math.inf),
        "Default": BoostedLDA().fit(*cbcl_set("train")),
        "Default with no mask": BoostedLDA(mask_sigma=math.inf).fit(*cbcl_set("train")),
    }.items():
        print_row([name, *(ranking(labels, model.decision_function(own))[0] for own in hidden)])


def expressions() -> None:
    """Yale's 15 people are held out three at a time."""
    three = ["happy", "sad", "surprised"]
    sets = [faces.expressions(names) for names in (three, [*three, "normal", "sleepy", "wink"])]
    rows = FunctionTransformer(as_rows)
    print_header(["Unseen people", "3 expressions, 45 images", "6 expressions, 90 images"])
    for name, model in {
        "Default": BoostedLDA(),
        "The paper's algorithm": paper(),
        "RBF SVM": make_pipeline(rows, StandardScaler(), SVC(C=10)),
        "scikit-learn LDA": make_pipeline(rows, LinearDiscriminantAnalysis()),
    }.items():
        scores = [cross_val_score(model, X, y, groups=by, cv=GroupKFold(5)) for X, y, by in sets]
        print_row([name, *(f"{score.mean():.1%}" for score in scores)])


if __name__ == "__main__":
    every = [tables, cbcl, expressions, speed, iris, features, sigma, haar, occlusion]
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    print(timing.machine("lightgbm"))
    for name in chosen:
        parts[name]()
