"""All that the pages say: the files in languages/, and the languages that the organiser adds."""

import json
from pathlib import Path

from olympiad.marshal import kube
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, Object
from olympiad.marshal.hall.model.state import LABEL
from olympiad.marshal.web.model.phrasebook import LABEL_VALUE, Phrasebook, Texts, from_data

_FILES = sorted(Path(__file__).with_name("languages").glob("*.json"))
WORDS: dict[str, Texts] = {file.stem: json.loads(file.read_bytes()) for file in _FILES}
"""The texts of each language that comes with olympiad."""


class PhrasebookKeeper:
    """A gate's phrasebook. It follows the cluster, so a new language restarts nothing."""

    def __init__(self) -> None:
        self.book = Phrasebook(WORDS, {})
        self._heard: dict[tuple[str, str], tuple[str, Texts]] = {}
        kube.follow(CONFIG_MAPS, self._hear, f"{LABEL}={LABEL_VALUE}")

    def _hear(self, config_maps: dict[str, Object]) -> None:
        stored = {(it["data"]["code"], it["data"]["texts"]): it for it in config_maps.values()}
        if stored.keys() != self._heard.keys():
            known = self._heard
            self._heard = {
                key: known.get(key) or from_data(it["data"]) for key, it in stored.items()
            }
            self.book = Phrasebook(WORDS, dict(self._heard.values()))
