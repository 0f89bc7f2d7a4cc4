"""All that the pages say. To add a language, add its file to languages/."""

import json
from pathlib import Path

_FILES = sorted(Path(__file__).with_name("languages").glob("*.json"))
_OWN: dict[str, dict[str, str]] = {file.stem: json.loads(file.read_bytes()) for file in _FILES}
WORDS = {language: _OWN["en"] | words for language, words in _OWN.items()}
"""The texts of each language. One that a language lacks is shown in English."""
