"""Files saved by earlier releases still open, and give the same answers.

Add to samples/; never rewrite what is there. Each folder `format-N` has a table beside it,
`format-N.expected.json`, from the name of each file to its answer. A key left out means null.
"""

import json
import pickle
from fractions import Fraction
from pathlib import Path

import pytest

import exactsp
from exactsp.kernel.rules import RULES
from exactsp.kernel.verify import FORMAT

ROOT = Path(__file__).parents[1] / "samples"
SAMPLES = sorted(ROOT.glob("format-*/*"))
CERTIFICATES = [path for path in SAMPLES if path.name.endswith(".cert.json")]
KEYS = ("verdict", "bayes", "predicted", "regret", "risk")


def label(path):
    return f"{path.parent.name}/{path.name}"


def expected(path):
    table = json.loads((ROOT / f"{path.parent.name}.expected.json").read_bytes())
    return dict.fromkeys(KEYS) | table[path.name]


def test_the_tables_list_just_the_samples():
    listed = {
        f"{table.name.removesuffix('.expected.json')}/{name}"
        for table in ROOT.glob("format-*.expected.json")
        for name in json.loads(table.read_bytes())
    }
    assert listed
    assert listed == set(map(label, SAMPLES))


@pytest.mark.parametrize("path", SAMPLES, ids=label)
def test_the_command_gives_the_saved_answer(path, command):
    if path in CERTIFICATES:
        (result,) = command("verify", path, "--json").json["results"]
        assert result["ok"], result["reason"]
        assert result["claim"] == json.loads(path.read_bytes())["claim"]
    else:
        result = command("check", path, "--json").json
    assert {key: result.get(key) for key in KEYS} == expected(path)


@pytest.mark.parametrize("path", CERTIFICATES, ids=label)
def test_the_api_gives_the_saved_answer(path):
    theorem, answer = exactsp.verify(path), expected(path)
    for key in ("regret", "risk"):
        if answer[key] is not None:
            answer[key] = Fraction(answer[key])
    assert {key: getattr(theorem, key) for key in KEYS} == answer


def test_each_rule_has_a_sample_in_the_newest_format():
    newest = [json.loads(path.read_bytes()) for path in ROOT.glob(f"format-{FORMAT}/*.cert.json")]
    assert {sample["evidence"]["rule"] for sample in newest} == set(RULES)


@pytest.mark.parametrize("path", CERTIFICATES, ids=label)
def test_a_sample_is_saved_in_the_newest_format(path, tmp_path):
    theorem = exactsp.verify(path).export(tmp_path / "saved.json")
    assert json.loads((tmp_path / "saved.json").read_bytes())["format"] == FORMAT
    again = exactsp.verify(tmp_path / "saved.json")
    assert [getattr(again, key) for key in KEYS] == [getattr(theorem, key) for key in KEYS]


@pytest.mark.parametrize("path", CERTIFICATES[::4], ids=label)
def test_a_theorem_is_the_same_in_another_process(path):
    theorem = exactsp.verify(path)
    copy = pickle.loads(pickle.dumps(theorem))
    assert (str(copy), copy.certificate) == (str(theorem), theorem.certificate)
