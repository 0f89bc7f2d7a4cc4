"""The jury's page, after a scorer has been put back to an earlier version."""

import re

from tests.marshal.grading.conftest import ANNA, SCALED


def test_the_history_ends_with_the_result_that_stands_again(graded):
    def history():
        graded.results()
        page = (graded.hall.folder / f"table.jury/entrants/{ANNA}.html").read_text()
        items = re.findall(r"(?s)<li.*?(?=<li|</ul>)", page)
        return [" ".join(re.sub("<time>.*?</time>|<.*?>", "", it).split()) for it in items]

    graded.push({"task.yaml": SCALED})
    graded.graded(0.5)
    graded.push({"jury/score.py": "# stricter"}, reason="too lenient")
    graded.scores(0.25)
    assert "put back" not in "".join(history())

    graded.push({"jury/score.py": ""}, reason="it was right")
    *_, first, second, last = history()
    assert first.startswith("scored: live 0.5")
    assert second.endswith("(the scoring was corrected: too lenient) superseded")
    assert last == (
        "the task was put back to an earlier version (it was right), so the result of stands again"
    )
    assert graded.table()[0][2] == 50
