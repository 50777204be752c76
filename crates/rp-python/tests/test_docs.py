import doctest
import re
from pathlib import Path

import pytest

import rp_learn

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize("module", [rp_learn, rp_learn.theory])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@pytest.mark.parametrize("page", ["python.md", "scaling.md"])
def test_the_examples_on_a_page_run(page, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
