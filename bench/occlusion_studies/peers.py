"""OpenCV's recognisers and scikit-learn's LDA behind one interface."""

from concurrent.futures import ThreadPoolExecutor
from typing import Self

import cv2
import numpy as np
from common.data import Images
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


class OpenCV:
    def __init__(self, recogniser: cv2.face.FaceRecognizer) -> None:
        self.recogniser = recogniser

    def fit(self, X: Images, y: NDArray) -> Self:
        self.recogniser.train(list(X), y.astype(np.int32))
        return self

    def _answers(self, X: Images) -> NDArray:
        with ThreadPoolExecutor(2) as pool:
            return np.array(list(pool.map(self.recogniser.predict, X)))

    def predict(self, X: Images) -> NDArray:
        return self._answers(X)[:, 0]

    def typicality(self, X: Images) -> NDArray:
        return -self._answers(X)[:, 1]


class ScikitLearn:
    def fit(self, X: Images, y: NDArray) -> Self:
        self.lda = LinearDiscriminantAnalysis().fit(X.reshape(len(X), -1), y)
        return self

    def predict(self, X: Images) -> NDArray:
        return self.lda.predict(X.reshape(len(X), -1))

    def typicality(self, X: Images) -> NDArray:
        """Minus the distance to the nearest class centre."""
        gaps = self.lda.transform(X.reshape(len(X), -1))[:, None] - self.lda.transform(
            self.lda.means_
        )
        return -np.linalg.norm(gaps, axis=2).min(axis=1)


PEERS = {
    "LBPH": lambda: OpenCV(cv2.face.LBPHFaceRecognizer.create()),
    "Fisherfaces": lambda: OpenCV(cv2.face.FisherFaceRecognizer.create()),
    "scikit-learn": ScikitLearn,
}
