"""The cards that a pool may hold, and how many slices of each MIG profile one card yields."""

import re
from collections.abc import Mapping

_40GB = {"1g.5gb": 7, "1g.10gb": 4, "2g.10gb": 3, "3g.20gb": 2, "4g.20gb": 1, "7g.40gb": 1}
_80GB = {"1g.10gb": 7, "1g.20gb": 4, "2g.20gb": 3, "3g.40gb": 2, "4g.40gb": 1, "7g.80gb": 1}
_94GB = {"1g.12gb": 7, "1g.24gb": 4, "2g.24gb": 3, "3g.47gb": 2, "4g.47gb": 1, "7g.94gb": 1}

CATALOGUE: Mapping[str, Mapping[str, int]] = {
    "A30": {"1g.6gb": 4, "2g.12gb": 2, "4g.24gb": 1},
    "A100-40GB": _40GB,
    "A100-80GB": _80GB,
    "H100-80GB": _80GB,
    "H100-NVL": _94GB,
    "H200": {"1g.18gb": 7, "1g.35gb": 4, "2g.35gb": 3, "3g.71gb": 2, "4g.71gb": 1, "7g.141gb": 1},
    "B200": {"1g.23gb": 7, "1g.45gb": 4, "2g.45gb": 3, "3g.90gb": 2, "4g.90gb": 1, "7g.180gb": 1},
    "RTX-PRO-6000": {"1g.24gb": 4, "2g.48gb": 2, "4g.96gb": 1},
}

PCI_IDS = {
    "A30": {"20b7"},
    "A100-40GB": {"20b0", "20b1", "20bd", "20f1", "20f6"},
    "A100-80GB": {"20b2", "20b5", "20f3", "20f5"},
    "H100-80GB": {"2322", "2324", "2330", "2331"},
    "H100-NVL": {"2321", "233a"},
    "H200": {"2335", "233b"},
    "B200": {"2901"},
    "RTX-PRO-6000": {"2bb5"},
}
"""The PCI device ids of each model.

They include the A800 and H800, which have the same MIG profiles as the A100 and H100.
"""

FIRST_TURING = 0x1E00
"""A card with a lower PCI device id is from before Turing, as the V100, P100 and GTX 10 are."""
LAST_DRIVER_BEFORE_TURING = 580
"""The last branch of NVIDIA's driver that supports such a card."""

_ALIASES = {
    "A30-24GB": "A30",
    "A100-40": "A100-40GB",
    "A100-80": "A100-80GB",
    "H100": "H100-80GB",
    "H100-80": "H100-80GB",
    "H100-94GB": "H100-NVL",
    "H200-141GB": "H200",
    "H200-NVL": "H200",
    "B200-180GB": "B200",
    "RTX-PRO-6000-96GB": "RTX-PRO-6000",
    "A800-40GB": "A100-40GB",
    "A800-80GB": "A100-80GB",
    "H800": "H100-80GB",
    "H800-NVL": "H100-NVL",
}
_NOT_THE_CHIP = re.compile(r"-(SXM\d?|PCIE|HBM\d?E?|ACTIVE|BLACKWELL|SERVER-EDITION)\b")


def catalogue_spelling(model: str) -> str:
    """Convert a model's name, such as one that nvidia-smi prints, to its name in `CATALOGUE`.

    A name that is not known is returned in upper case.
    """
    name = re.sub(r"[\s_-]+", "-", model.upper()).removeprefix("NVIDIA-").replace("-GB", "GB")
    bare = _NOT_THE_CHIP.sub("", name)
    return _ALIASES.get(bare, bare) if bare in _ALIASES or bare in CATALOGUE else name
