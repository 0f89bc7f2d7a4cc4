import re

from hypothesis import given
from hypothesis import strategies as st

from olympiad.staff.collect.names import portable

names = st.one_of(
    st.text("aA.%: \n\\é\udcff", min_size=1, max_size=4),
    st.sampled_from(["NUL", "con.txt", "x" * 255, "я" * 120, "e\u0301", "..."]),
).filter(lambda name: name not in (".", ".."))


@given(st.sets(st.lists(names, min_size=1, max_size=6).map("/".join)))
def test_any_names_become_ones_that_windows_and_a_mac_can_hold(paths):
    stored = portable(paths)
    assert len({path.casefold() for path in stored.values()}) == len(paths)
    for name in (name for path in stored.values() for name in path.split("/")):
        assert name.isprintable()
        assert 0 < len(name.encode()) <= 255
        assert not re.search(r'[<>:"\\|?*]|[. ]$|^(nul|con)(\.|$)', name, re.I)


def test_ordinary_names_are_left_alone():
    paths = ["решение 1.ipynb", "src/.env", "src/model (2).pt"]
    assert portable(paths) == dict(zip(paths, paths, strict=True))


@given(st.sets(st.lists(st.sampled_from("aAb"), min_size=1, max_size=3).map("/".join)))
def test_no_file_is_stored_where_a_folder_is(paths):
    stored = {path.casefold() for path in portable(paths).values()}
    assert len(stored) == len(paths)
    assert not any(other.startswith(f"{path}/") for path in stored for other in stored)
