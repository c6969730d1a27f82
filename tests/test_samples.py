"""Files saved by earlier releases still open. Add to samples/; never rewrite what is there."""

import json
from pathlib import Path

import pytest

SAMPLES = sorted((Path(__file__).parent / "samples").glob("format-*/*"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_sample_opens(path, command):
    if path.name.endswith(".cert.json"):
        (result,) = command("verify", path, "--json").json["results"]
        assert result["ok"], result["reason"]
        assert result["claim"] == json.loads(path.read_bytes())["claim"]
    else:  # a problem, named NAME.VERDICT.toml or NAME.VERDICT.json
        assert command("check", path, "--json").json["verdict"] == path.suffixes[0][1:]
