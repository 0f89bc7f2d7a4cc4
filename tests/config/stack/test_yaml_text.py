import yaml
from hypothesis import given
from hypothesis import strategies as st

from olympiad.config.stack import yaml_text

WORDS = st.sampled_from(
    [
        "no",
        "on",
        "1.10",
        "0123",
        "1:30",
        "*/30 * * * *",
        "*",
        "",
        "null",
        "5%",
        "a: b",
        "1e3",
        "12345678e9",
    ]
)
TEXTS = WORDS | st.from_regex(
    r"[0-9a-f]{64}|https://[a-z.-]{2,9}(:[0-9]{2})?|[a-z][a-z0-9.-]{1,9}", fullmatch=True
)


@given(
    st.dictionaries(
        st.sampled_from(["*", "node-name", "token"]),
        TEXTS | st.lists(TEXTS) | st.booleans(),
        min_size=1,
    )
)
def test_another_library_reads_what_was_written(document):
    text = yaml_text.dump(document)
    assert yaml.safe_load(text) == yaml_text.load(text) == document


def test_a_hosts_file_is_written_as_by_the_last_release():
    """Or an upgrade would restart RKE2 on every host."""
    document = {"token": "0f" * 32, "mirrors": {"*": {}}, "tls-san": ["192.0.2.1", "no"], "x": True}
    assert yaml_text.dump(document, width=4096) == yaml.safe_dump(document, width=4096)
