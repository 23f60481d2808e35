"""Every example in the manual, the docstrings and examples/ runs, and checks itself."""

import doctest
import re
import runpy
from pathlib import Path

import pytest

import lanework

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("page", ["README.md", "docs/guide/python.md"])
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    blocks, names = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S), {}
    monkeypatch.chdir(tmp_path)
    assert blocks
    for block in blocks:
        exec(block, names)


@pytest.mark.parametrize("module", [lanework, lanework.bits, lanework.bz2, lanework.lattice])
def test_docstrings_show_what_happens(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_the_finite_element_example_agrees_with_beam_theory():
    sag, frequency = runpy.run_path(str(ROOT / "examples/skfem_cantilever.py"))["compare_with_theory"](1)
    assert sag == pytest.approx(1, abs=0.03) and frequency == pytest.approx(1, abs=0.03)


def test_everything_public_has_a_docstring():
    for module in (lanework, lanework.bits, lanework.bz2, lanework.lattice, lanework.scipy):
        assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []
