"""The chapters keep their shape, and their plain copies are fit to hand out."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "book"))
import handouts  # noqa: E402

VEGA_LITE = "application/vnd.vegalite.v5+json"
CHAPTERS = list(handouts.chapters())[1:]
built = pytest.mark.skipif(not handouts.EXECUTED.exists(), reason="run 'make book' first")


def text_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_its_shape(name):
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)
    text = text_of(notebook)
    assert re.findall(r"\{exercise\} (\w+)", text) == ["Calculate", "Vary", "Extend"]
    assert text.count("{solution-start}") == 3
    assert "## What to take away" in text
    assert 3 <= sum("figure" in cell.metadata.get("mystnb", {}) for cell in notebook.cells) <= 6
    assert not any(cell.get("outputs") for cell in notebook.cells)


@built
def test_handouts_have_no_markup_and_no_solutions_and_keep_a_students_work(tmp_path):
    handouts.write(tmp_path, solutions=False)
    for file in tmp_path.glob("*.ipynb"):
        text = text_of(nbformat.read(file, 4))
        assert not re.search(r"\{glue|```\{|:::|:label:|:class:|\bglue\(|\.md\)", text), file
    file = tmp_path / "03_ranker0.ipynb"
    notebook = nbformat.read(file, 4)
    assert text_of(notebook).count("### Exercise") == 3
    assert "def linear" not in text_of(notebook)
    notebook.cells[-1].source = "my answer"
    nbformat.write(notebook, file)
    handouts.write(tmp_path, solutions=True)
    assert text_of(nbformat.read(file, 4)).endswith("my answer")
    assert "def output_model" in text_of(nbformat.read(tmp_path / "04_dea_from_scratch.ipynb", 4))


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_visible_cell_needs_a_hidden_one(name):
    """The handouts drop hidden cells, so ruff must find no undefined name without them."""
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)
    shown = [
        c
        for c in notebook.cells
        if c.cell_type == "code" and "remove-cell" not in c.metadata.get("tags", [])
    ]
    command = [sys.executable, "-m", "ruff", "check", "--select", "F821", "-"]
    done = subprocess.run(
        command, input="\n".join(c.source for c in shown), text=True, capture_output=True
    )
    assert done.returncode == 0, done.stdout


@built
def test_a_handout_runs_and_gives_jupyterlab_a_live_chart(tmp_path):
    handouts.write(tmp_path, solutions=True)
    notebook = nbformat.read(tmp_path / "03_ranker0.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [o.get("data", {}) for cell in notebook.cells for o in cell.get("outputs", [])]
    (chart,) = [data for data in outputs if VEGA_LITE in data]
    assert "text/html" not in chart
    assert isinstance(chart[VEGA_LITE]["width"], int)  # "container" hangs JupyterLab
