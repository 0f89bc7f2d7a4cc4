import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olympiad.deploy.hosts.script import Script

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs the bash that hosts have")

text = st.text(st.sampled_from("a я'\"`$()[]{}\\\n\t;*!#&~-="), min_size=1)


def run(script_text):
    return subprocess.run(["bash", "-s"], input=script_text.encode(), capture_output=True)


@settings(max_examples=25)
@given(text)
def test_a_value_arrives_as_the_text_that_it_was(tmp_path_factory, value):
    source = tmp_path_factory.mktemp("script") / "show.sh"
    source.write_text('printf "%s\\0" "$one" "${several[@]}" "${!pairs[@]}" "${pairs[@]}"\n')
    script = Script(source, "h", {"one": value, "several": [value, value], "pairs": {value: value}})
    assert run(script.text).stdout.decode() == f"{value}\0" * 5


def test_a_script_that_arrives_in_part_does_nothing(tmp_path):
    (source := tmp_path / "two.sh").write_text("echo first\necho second\n")
    whole = Script(source, "h", {}).text
    assert run(whole).stdout == b"first\nsecond\n"
    assert run(whole[: whole.index("echo second")]).stdout == b""


def test_a_failure_names_the_host_and_the_step(tmp_path):
    (source := tmp_path / "bad.sh").write_text("step 'boiling water'\nfalse\necho went on\n")
    done = run(Script(source, "gpu-7", {}).text)
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr.endswith(b"gpu-7: failed while boiling water\n")
