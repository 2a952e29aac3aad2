"""Training on clean images, and recognising occluded ones, strangers and defects."""

from collections.abc import Callable, Sequence

import numpy as np
from common import data, occluders, timing
from sklearn.metrics import roc_auc_score

from fisherline import RobustLDA

from . import SEEDS, TITLES, percent
from .peers import PEERS
from .streams import halves

MODELS = {"fisherline": RobustLDA, "Repair off": lambda: RobustLDA("off"), **PEERS}
#: Images and a seed to the images that are tested.
Trial = Callable[[data.Images, int], data.Images]


def _occluded(*cases: tuple[str, float]) -> dict[str, Trial]:
    def trial(kind: str, share: float) -> Trial:
        return lambda X, seed: occluders.occlude(X, kind, share, seed)[0]

    return {f"{kind} {share:.0%}": trial(kind, share) for kind, share in cases}


def _compare(
    title: str,
    train: data.Labelled,
    test: data.Labelled,
    trials: dict[str, Trial],
    names: Sequence[str] = tuple(MODELS),
) -> None:
    """LBPH is slow, so of a large test set each seed takes its own third."""
    models = [MODELS[name]().fit(*train) for name in names]
    step = len(SEEDS) if len(test[1]) > 400 else 1
    timing.print_header([title, *names, "Mean probability", "Called unknown"])
    for label, trial in trials.items():
        rows = []
        for seed in SEEDS:
            X, y = (part[seed % step :: step] for part in test)
            X = trial(X, seed)
            found = models[0].recognise(X)
            accuracies = [np.mean(model.predict(X) == y) for model in models]
            rows.append([*accuracies, found.probability.mean(), np.mean(found.typicality < 0.01)])
        timing.print_row([label, *map(percent, np.mean(rows, axis=0))])


def under_occlusion() -> None:
    cases = [("none", 0), ("square", 0.2), ("hbar", 0.2), ("photo", 0.2)]
    cases += [(kind, 0.4) for kind in ("salt", "hbar", "photo")]
    cases += [(kind, 0.3) for kind in occluders.IRREGULAR]
    for name in ("coil20", "orl"):
        _compare(TITLES[name], *halves(name), _occluded(*cases))


def under_changing_light() -> None:
    names = ("fisherline", "Repair off", "LBPH")
    train, test = data.archive("yaleb/train"), data.archive("yaleb/test")
    cases = [("none", 0), ("photo", 0.5), ("photo", 0.6), ("pixels", 0.8)]
    _compare("Yale B", train, test, _occluded(*cases), names)

    def under_a_lamp(trial: Trial) -> Trial:
        return lambda X, seed: occluders.relit(trial(X, seed), seed)

    small = [(data.resized(X, 60, 40), y) for X, y in halves("orl")]
    worn = _occluded(("sunglasses", 0.18), ("scarf", 0.4))
    trials = {label: under_a_lamp(trial) for label, trial in worn.items()}
    _compare("ORL at 40×60, relit", *small, trials, names)


def strangers() -> None:
    """Thirty of ORL's people are enrolled; the seed chooses the ten who are not."""
    (X, y), (test, people) = halves("orl")
    rates = (0.01, 0.05, 0.1)
    areas, rejections = [], []
    for seed in SEEDS:
        enrolled = np.random.default_rng(seed).permutation(40)[:30]
        is_taught, is_known = np.isin(y, enrolled), np.isin(people, enrolled)
        scores = [
            make().fit(X[is_taught], y[is_taught]).typicality(test) for make in MODELS.values()
        ]
        areas.append([roc_auc_score(is_known, score) for score in scores])
        is_rejected = scores[0][:, None] < rates
        rejections.append([is_rejected[is_known].mean(axis=0), is_rejected[~is_known].mean(axis=0)])
    timing.print_header(["Strangers", *MODELS])
    timing.print_row(["AUC", *(f"{area:.3f}" for area in np.mean(areas, axis=0))])
    timing.print_header(["Typicality below", *map(str, rates)])
    for who, shares in zip(["Known people", "Strangers"], np.mean(rejections, axis=0), strict=True):
        timing.print_row([who, *map(percent, shares)])


def defects() -> None:
    """Each object is a task of its own, whose defect classes come after the good one."""
    classes = ("good", "scratched", "part missing")
    timing.print_header(["Set", "Repair", *classes, "All"], text_columns=2)
    for name in ("coil20", "orl"):
        (X, y), (test, objects) = halves(name)
        for repair in ("auto", "off"):
            recalls = []
            for target, seed in np.ndindex(20, len(SEEDS)):
                good, count = (
                    np.concatenate([X[y == target], test[objects == target]]),
                    sum(y == target),
                )
                kinds = [
                    good,
                    *(occluders.damage(good, kind, 9 * target + seed) for kind in classes[1:]),
                ]
                model = RobustLDA(repair)
                for label, images in zip(classes, kinds, strict=True):
                    model.partial_fit(images[:count], [label] * count)
                answers = [model.predict(images[count:]) for images in kinds]
                recalls.append(np.mean(np.transpose(answers) == classes, axis=0))
            means = np.mean(recalls, axis=0)
            timing.print_row([TITLES[name], repair, *map(percent, [*means, means.mean()])])
