"""Make the site work offline: local mathematics and charts, and no script that is not used."""

import os
from pathlib import Path
from typing import Any

import vl_convert


def configure(app: Any, config: Any) -> None:
    """Use the bundled MathJax, tell the notebooks where they run, and honour METALIB_CHAPTER."""
    config.mathjax_path = "mathjax/tex-svg.js"
    os.environ["METALIB_BOOK"] = "1"
    if chapter := os.environ.get("METALIB_CHAPTER"):
        others = [p for p in Path(app.srcdir, "notebooks").glob("*.ipynb") if p.stem != chapter]
        config.nb_execution_excludepatterns = [path.name for path in others]
        config.suppress_warnings = [*config.suppress_warnings, "mystnb.glue"]


def write_chart_script(app: Any) -> None:
    """One copy of Vega for all pages, in a function scope so that its names clash with none."""
    script = Path(app.outdir, "_static", "vega.js")
    script.parent.mkdir(parents=True, exist_ok=True)
    bundle = vl_convert.javascript_bundle(vl_version="5.20")  # type: ignore[call-arg]
    script.write_text(f"(function () {{\n{bundle}\n}})();", "utf-8")


def drop_thebe(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Thebe needs a network, and its script, which is included twice, is a JavaScript error."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes}".lower()
    ]


def setup(app: Any) -> dict[str, bool]:
    """Sphinx's entry point."""
    app.connect("config-inited", configure)
    app.connect("builder-inited", write_chart_script)
    app.connect("html-page-context", drop_thebe, priority=900)
    return {"parallel_read_safe": True}
