"""A detector of one kind of object."""

import json
import math
from collections.abc import Sized
from typing import Any, Self

import numpy as np

from . import _native, _parameters
from ._base import Estimator
from ._inputs import Array, Pictures, as_pictures, holds_pictures
from ._progress import watcher


class Detector(Estimator):
    """Finds one kind of object in photographs, with a cascade of boosted LDA rounds.

    Images are grey or colour: 8-, 12- or 16-bit, or floats. Colour is ignored. A box is
    ``x, y, width, height`` in pixels, from the top left corner.

    Parameters
    ----------
    window : (width, height) or None, default=None
        The size at which objects are examined, and the smallest that is sought by default.
        None has the crops' median shape and at most 900 pixels.
    n_rounds : int or None, default=None
        The rounds of the cascade. None is more for more crops.
    mirror : bool, default=False
        Whether the mirror image of the object is the object too.
    false_alarms : float, default=0.1
        The false alarms to expect in an image like the backgrounds, whatever its size. A change
        after ``fit`` holds for :meth:`detect`, but not for the saved file.
    verbose : bool, default=False
        Whether progress is printed on standard error.
    random_state : int, RandomState or None, default=None
        Seeds the warps, the choice of features and the search of the backgrounds. None is seed 0.
    """

    def __init__(
        self,
        *,
        window: tuple[int, int] | None = None,
        n_rounds: int | None = None,
        mirror: bool = False,
        false_alarms: float = 0.1,
        verbose: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.window = window
        self.n_rounds = n_rounds
        self.mirror = mirror
        self.false_alarms = false_alarms
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, positives: Any, backgrounds: Any = None, *, boxes: Any = None) -> Self:
        """Learn the object, mining the backgrounds for what looks most like it.

        Parameters
        ----------
        positives : array or list of images
            Tight crops of the object or, with ``boxes``, whole photographs.
        backgrounds : array or list of images, or None
            Photographs without the object. They are optional with ``boxes``, since the rest of
            each photograph serves too.
        boxes : list of arrays of shape (k, 4), or None
            Every object in each of ``positives``.
        """
        if isinstance(backgrounds, Sized) and len(backgrounds) == 0:
            backgrounds = None
        if backgrounds is None and boxes is None:
            raise ValueError("Crops need backgrounds: photographs without the object.")
        crops = _many("positives", positives)
        scenery = ([], []) if backgrounds is None else _many("backgrounds", backgrounds)
        truth = None if boxes is None else _boxes_of_each(boxes, len(positives))
        settings = json.dumps(self._settings())
        self._model = _native.detector_fit(settings, crops, scenery, truth, watcher(self.verbose))
        return self

    def detect(
        self,
        image: Any,
        *,
        false_alarms: float | None = None,
        smallest: float | None = None,
        largest: float | None = None,
    ) -> Array:
        """Return rows of ``x, y, width, height, score`` for one image, best first.

        A box may reach a little beyond the image. An image smaller than the smallest box has none.

        Parameters
        ----------
        image : array of shape (h, w) or (h, w, 3)
        false_alarms : float or None, default=None
            Overrules the detector's. More finds more; ``math.inf`` gives every candidate.
        smallest, largest : float or None, default=None
            Limits on the shorter side of a box. Without ``smallest`` the search starts at the
            window's side, or at ``largest`` if that is less, and a box may come out a little
            smaller. Both may be down to a quarter of the window's side.
        """
        allowed = self.false_alarms if false_alarms is None else false_alarms
        return _native.detector_detect(self._fitted(), _one(image), allowed, smallest, largest)

    @staticmethod
    def crop(image: Any, boxes: Any) -> list[Array]:
        """Cut boxes, or the rows of :meth:`detect`, out of an image, ready for a recogniser.

        Where a box reaches beyond the image, the nearest pixel is repeated.
        """
        crops = _native.crop_boxes(_one(image), _boxes(boxes))
        return [crop[..., 0] if crop.shape[2] == 1 else crop for crop in crops]

    def score(
        self, images: Any, boxes: Any, *, overlap: float = 0.3, smallest: float | None = None
    ) -> float:
        """Return the average precision on photographs, given every object's box in each.

        A detection is a hit if its intersection over union with a box is at least ``overlap``.
        """
        truth = _boxes_of_each(boxes, len(images))
        if not 0 < _parameters.number("overlap", overlap) <= 1:
            _parameters.refuse("overlap", "above 0 and at most 1", overlap)
        found = [self.detect(image, false_alarms=math.inf, smallest=smallest) for image in images]
        return _native.average_precision([rows.tolist() for rows in found], truth, overlap)

    @property
    def window_(self) -> tuple[int, int]:
        """The width and height at which objects are examined."""
        return _native.detector_size(self._fitted())[0]

    @property
    def n_rounds_(self) -> int:
        """The rounds of the cascade."""
        return _native.detector_size(self._fitted())[1]

    def _settings(self) -> dict[str, Any]:
        rounds = self.n_rounds
        return {
            "window": _parameters.size("window", self.window),
            "rounds": None if rounds is None else _parameters.whole("n_rounds", rounds, 1),
            "mirror": _parameters.flag("mirror", self.mirror),
            "false_alarms": _parameters.number("false_alarms", self.false_alarms),
            "seed": _parameters.seed(self.random_state),
        }

    @classmethod
    def _parameters_of(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return {
            "window": settings["window"] and tuple(settings["window"]),
            "n_rounds": settings["rounds"],
            "mirror": settings["mirror"],
            "false_alarms": settings["false_alarms"],
            "random_state": settings["seed"],
        }


def _one(image: Any) -> Pictures:
    shape: tuple[int, ...] = np.shape(image)
    if not hasattr(image, "mode") and (len(shape) < 2 or shape[2:] not in ((), (1,), (3,))):
        raise ValueError(f"The image must have the shape (h, w) or (h, w, 3), not {shape}.")
    return as_pictures([image])


def _many(name: str, images: Any) -> Pictures:
    """Check images, of which a lone colour one would otherwise pass for many narrow ones."""
    shape: tuple[int, ...] = getattr(images, "shape", ())
    if not holds_pictures(images) or shape[2:] == (3,):
        raise ValueError(f"{name} must be (n, h, w), (n, h, w, 3) or a list of one image or more.")
    return as_pictures(images)


def _boxes(rows: Any) -> list[list[float]]:
    boxes = np.atleast_2d(np.asarray(rows, dtype=np.float64))
    if boxes.size == 0:
        return []
    if boxes.ndim != 2 or boxes.shape[1] not in (4, 5):
        raise ValueError(f"Boxes must be rows of x, y, width, height, not {boxes.shape}.")
    if not np.isfinite(boxes[:, :4]).all() or (boxes[:, 2:4] <= 0).any():
        raise ValueError("Boxes must be finite, with a width and a height above 0.")
    return list(boxes[:, :4].tolist())


def _boxes_of_each(boxes: Any, images: int) -> list[list[list[float]]]:
    if len(boxes) != images:
        raise ValueError(f"There are {images} images, but boxes for {len(boxes)}.")
    return [_boxes(rows) for rows in boxes]
