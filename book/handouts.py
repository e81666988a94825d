"""Write the chapters as plain notebooks: numbers filled in, and no markup that only Sphinx reads.

The numbers come from the last build of the book.
"""

import argparse
import ast
import hashlib
import json
import re
import shutil
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell

ROOT = Path(__file__).parent.parent
EXECUTED = ROOT / "_build" / "jupyter_execute" / "notebooks"
BLOCK = re.compile(r"(?ms)^(:::|```)\{(admonition|exercise)\} (.*?)\n(?::\w+:.*?\n)*\n?(.*?)\n\1$")


def chapters() -> dict[str, str]:
    """The tour and the numbered chapters, each with a file name that sorts in reading order."""
    parts = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))["parts"]
    files = [c["file"] for part in parts if part.get("numbered") for c in part["chapters"]]
    names = ["tour", *(Path(file).name for file in files)]
    return {name: f"{number:02}_{name}.ipynb" for number, name in enumerate(names)}


def glued(name: str) -> dict[str, str]:
    """The texts that a chapter kept for its prose when it was last executed."""
    file = EXECUTED / f"{name}.glue.json"
    kept = json.loads(file.read_text("utf-8")) if file.exists() else {}
    return {key: ast.literal_eval(output["data"]["text/plain"]) for key, output in kept.items()}


def plain(text: str, values: dict[str, str], files: dict[str, str]) -> str:
    """Markdown that any notebook viewer shows properly."""

    def block(match: re.Match[str]) -> str:
        if match[2] == "exercise":
            return f"### Exercise: {match[3].lower()}\n\n{match[4]}"
        return "\n".join(f"> {line}" for line in [f"**{match[3]}**", "", *match[4].splitlines()])

    def link(match: re.Match[str]) -> str:
        return f"[{match[1]}]({files[match[2]]})" if match[2] in files else match[1]

    text = re.sub(r"\{glue:text\}`(\w+)`", lambda match: values[match[1]], text)
    return re.sub(r"\[([^\]]+)\]\(([\w./]+)\.(?:ipynb|md)[^)]*\)", link, BLOCK.sub(block, text))


def handout(notebook: Any, values: dict[str, str], solutions: bool) -> Any:
    """The notebook without hidden cells, with captions as text, and with or without solutions."""
    cells, in_solution, files = [], False, chapters()
    for cell in notebook.cells:
        tags, figure = cell.metadata.get("tags", []), cell.metadata.get("mystnb", {}).get("figure")
        if "{solution-start}" in cell.source:
            in_solution = True
            cells.append(new_markdown_cell("**Solution**") if solutions else new_code_cell(""))
        elif "{solution-end}" in cell.source:
            in_solution = False
        elif "remove-cell" in tags or (in_solution and not solutions):
            continue
        elif cell.cell_type == "markdown":
            cells.append(new_markdown_cell(plain(cell.source, values, files)))
        else:
            folded = {"jupyter": {"source_hidden": True}} if figure else {}
            cells.append(new_code_cell(cell.source, metadata=folded))
            cells += (
                [new_markdown_cell(f"*{plain(figure.caption, values, files)}*")] if figure else []
            )
    return nbformat.v4.new_notebook(
        cells=cells, metadata=notebook.metadata | {"handout": _digest(cells)}
    )


def _digest(cells: list[Any]) -> str:
    return hashlib.sha256("\0".join(cell.source for cell in cells).encode()).hexdigest()


def write(folder: Path, solutions: bool) -> None:
    """Write all chapters, except over one whose cells somebody has changed."""
    if not all((EXECUTED / f"{name}.ipynb").exists() for name in chapters()):
        raise SystemExit("The numbers come from the built book. Run 'make book' first.")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "notebooks" / "bookkit.py", folder)
    for name, file in chapters().items():
        if (folder / file).exists():
            old = nbformat.read(folder / file, 4)
            if old.metadata.get("handout") != _digest(old.cells):
                print(
                    f"{folder / file} has been changed, and is kept. Delete it to get a new copy."
                )
                continue
        executed = nbformat.read(EXECUTED / f"{name}.ipynb", 4)
        nbformat.write(handout(executed, glued(name), solutions), folder / file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--solutions", action="store_true", help="keep the solutions")
    arguments = parser.parse_args()
    write(arguments.folder, arguments.solutions)
