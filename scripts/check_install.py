"""Install the wheel alone into a new environment, and run each command there, outside the clone."""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent


def main() -> None:
    """Fail if a command does, or if its result is not what these inputs must give."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*command: Any) -> bytes:
            return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout

        def metalib(*arguments: Any) -> Any:
            return json.loads(run(programs / "metalib", *arguments, "--format", "json"))

        uv, programs = (
            [sys.executable, "-m", "uv", "-q"],
            folder / "env" / ("Scripts" if os.name == "nt" else "bin"),
        )
        run(*uv, "build", "--wheel", "--out-dir", folder, ROOT)
        run(*uv, "venv", "--python", sys.executable, "env")
        pins = ["--constraint", ROOT / "requirements.txt"]
        run(
            *uv,
            "pip",
            "install",
            "--python",
            "env",
            "--compile-bytecode",
            *pins,
            *folder.glob("*.whl"),
        )
        rng = random.Random(0)
        rows = [f"{i % 2 + rng.random() / 2:.3f},{rng.choice('uv')},{i % 2}" for i in range(80)]
        (folder / "data.csv").write_text("\n".join(["x,kind,y", *rows]))
        cases = ROOT / "tests" / "cases"
        assert metalib("advise", "data.csv", "--target", "y", "--run")[0]["accuracy"] == 1
        assert metalib("rank", cases / "dea_units.csv")[-1]["algorithm"] == "D"
        assert (
            metalib("compare", cases / "perfect_agreement.csv", "--plot", "cd.pdf")["mean_ranks"][
                "A"
            ]
            == 1
        )
        assert len(metalib("evaluate")) == 9 * 4
    print("The wheel installs, and advise --run, rank, compare and evaluate work from it.")


if __name__ == "__main__":
    main()
