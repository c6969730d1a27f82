"""PyTorch is an optional extra."""

import subprocess
import sys

import pytest

import exactsp


def test_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(exactsp.InputError, match=r"exactsp\[torch\]"):
        exactsp.from_torch(max)


@pytest.mark.slow
def test_a_loss_of_your_own_does_not_load_it():
    code = (
        "import sys, exactsp as e\n"
        "print(e.decide(e.space('multiclass', 2), lambda w, y: -e.log(w.softmax(1)[y[1]])))\n"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
