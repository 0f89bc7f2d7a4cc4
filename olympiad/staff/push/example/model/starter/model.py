from typing import Any

import numpy as np


class Model:
    """Gives each point the label of the nearest of some examples."""

    def __init__(self, examples: Any, labels: Any) -> None:
        self.examples, self.labels = np.asarray(examples), np.asarray(labels)

    def predict(self, points: Any) -> Any:
        return self.labels[np.linalg.norm(points[:, None] - self.examples, axis=2).argmin(axis=1)]
