"""Run the tests with the minimum version of each dependency that pyproject.toml declares.

    python3 scripts/check_minimum_versions.py [PYTEST ARGUMENT ...]

Run it with Python 3.11, for which those versions have wheels. The environment is in the directory for temporary files,
or in HELLY_MINIMUM_VENV. Only the latter is kept, and reused by the next run.
"""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
USER_EXTRAS = ("plot", "cluster")


def list_minimum_requirements() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (requirement for extra in USER_EXTRAS for requirement in project["optional-dependencies"][extra])
    pins = []
    for requirement in (*project["dependencies"], *extras):
        if not (match := re.match(r"([\w.-]+)>=([\w.]+)", requirement)):
            sys.exit(f"pyproject.toml declares no minimum version in {requirement!r}")
        pins.append(f"{match[1]}=={match[2]}")
    return pins


def run_tests(directory: Path, pytest_arguments: list[str]) -> int:
    venv.create(directory, with_pip=True, symlinks=os.name != "nt")
    programs = directory / ("Scripts" if os.name == "nt" else "bin")
    python, pins = programs / "python", list_minimum_requirements()
    print("Installing", *pins, flush=True)
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary", ":all:"]
    if subprocess.run([*install, *pins, "--editable", f"{ROOT}[test]"]).returncode:
        sys.exit("The installation failed.")
    # The tests of the manual run the `helly` that is on the path.
    variables = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "HELLY_CACHE": str(directory / "kernels")}
    return subprocess.run([python, "-m", "pytest", *pytest_arguments], cwd=ROOT, env=os.environ | variables).returncode


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as default_directory:
        sys.exit(run_tests(Path(os.environ.get("HELLY_MINIMUM_VENV") or default_directory).resolve(), sys.argv[1:]))
