"""The driver, which loads the saved model. It runs on the contestant's side, after their notebook.

Loading a pickle runs the contestant's code, so the judge must never do it. Contestants can read
this file, and so it holds no secrets.
"""

import pickle
from pathlib import Path

model = pickle.loads(Path("model.pkl").read_bytes())
