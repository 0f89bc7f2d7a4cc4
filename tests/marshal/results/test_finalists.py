"""The steward's part in `choose` and `showBestLive`."""

import shutil

from olympiad.marshal.grading.model.requests import ChooseHandIn
from tests.marshal.grading.conftest import ANNA, BORIS, SCALED
from tests.marshal.grading.test_two_sets import SETS, handed_in, steps


def test_both_chosen_get_a_final_run_and_their_contestant_is_not_told_which_won(graded):
    def choose(numbers):
        graded.ask(ChooseHandIn(seat=ANNA, task="one", number=numbers))
        told = graded.attempts()
        return told["all_chosen"], told["finalists"]

    def boris():
        return graded.attempts(BORIS)["best_live"], graded.grading.contestants.versions([BORIS])

    for folder in ("data", "answers"):
        shutil.rmtree(graded.hall.folder / "tasks/practice/one/jury" / folder)
    graded.push(SETS | {"task.yaml": f"{SCALED}\nchoose: 2"})
    handed_in(graded, 0.2)
    assert boris()[0] is None
    graded.deploy(results={"showBestLive": True})
    first = boris()
    handed_in(graded, 0.9, 0.5)
    assert (first[0], boris()[0]) == ("0.2", "0.9")
    assert first[1] != boris()[1]

    assert choose("") == ([], [2, 3])
    assert choose("1") == ([1], [1, 2])
    assert choose("3,1") == choose("1,2,3") == ([1, 3], [1, 3])
    graded.end()
    before = graded.attempts()
    graded("grade", "--no-wait")
    for number, score in ((1, 0.8), (3, 0.4)):
        assert graded.table()[0][3].endswith("provisional")
        graded.runs(graded.job(f"run seat-01 {number} final"))
        graded.scores(None, score, graded.job(f"score seat-01 {number} final"))
    assert (steps(graded), graded.table()[0]) == ([], (1, "Anna", 80, ""))
    assert graded.attempts() == before
