from hypothesis import given
from hypothesis import strategies as st

from olympiad.config.stack.values.quantities import (
    MIB,
    format_cpu,
    format_size,
    parse_cpu,
    parse_duration,
    parse_size,
)


@given(st.integers(1, 2**24))
def test_what_is_written_reads_back(number):
    assert parse_size(format_size(number * MIB)) == number * MIB
    assert parse_cpu(format_cpu(number)) == number


def test_decimal_units_are_not_binary_ones():
    assert format_size(parse_size("64GB")) == "61035Mi"
    assert format_size(parse_size("1.5Gi")) == "1536Mi"


def test_durations_add_up():
    assert parse_duration("1h 30m5s").total_seconds() == 5405
