"""The rows of ``bench/speed.py``. Each takes a size and puts its files in the working folder."""

from collections.abc import Callable
from functools import partial

from . import boosting, detection, images, tables
from .case import Case

LIBRARY: dict[str, Callable[[int], Case]] = {
    "fit": tables.fit,
    "fit-columns": partial(tables.fit, layout="f32-columns"),
    "fit-wide": tables.fit_wide,
    "update": tables.update,
    "stream": tables.stream,
    "merge": tables.merge,
    "predict-one": tables.predict_one,
    "predict": partial(tables.answer, "predict"),
    "predict-columns": partial(tables.answer, "predict", layout="f32-columns"),
    "probabilities": partial(tables.answer, "predict_proba"),
    "transform": partial(tables.answer, "transform"),
    "read-table": tables.read,
    "read-and-fit": tables.read_and_fit,
    "images-fit": images.fit,
    "images-fit-plain": partial(images.fit, repair="off"),
    "images-learn": images.learn,
    "images-predict": images.predict,
    "images-repair": images.repair,
    "read-folder": images.read,
    "save": images.save,
    "load": images.load,
    "boost-fit": boosting.fit,
    "boost-predict": boosting.predict,
    "boost-images-fit": partial(boosting.fit, patches=True),
    "boost-images-predict": partial(boosting.predict, patches=True),
    "detector-fit": detection.fit,
    "detect": detection.detect,
}

COMMANDS: dict[str, Callable[[int], Case]] = {
    "csv-train": tables.train_command,
    "csv-learn": tables.learn_command,
    "csv-predict": tables.predict_command,
    "csv-transform": tables.transform_command,
    "csv-report": tables.report_command,
    "csv-boost": boosting.train_command,
    "folder-train": images.train_command,
    "folder-learn": images.learn_command,
    "folder-predict": images.predict_command,
    "folder-repair": images.repair_command,
    "folder-report": images.report_command,
    "photo-train": detection.train_command,
    "photo-detect": detection.detect_command,
}
