"""Run a program of the project's environment, which is first created if it is missing or out of date.

python3 scripts/run.py helly hollow-star instances/warmuth.json
python3 scripts/run.py pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
BIN_DIRECTORY = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install_environment(extra: str) -> None:
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if any((ENVIRONMENT / f"installed-{each}-{digest}").exists() for each in (extra, "dev")):
        return
    print(f"Installing helly_solver into {ENVIRONMENT} ...", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    python = BIN_DIRECTORY / "python"
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f"{ROOT}[{extra}]"]
    for command in (pip, [python, "-m", "compileall", "-q", ROOT / "helly_solver"]):
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
            sys.exit("The installation failed.")
    (ENVIRONMENT / f"installed-{extra}-{digest}").touch()


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("helly_solver needs Python 3.11 or later.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *arguments = sys.argv[1:]
    install_environment("plot" if program == "helly" else "dev")
    command = [str(BIN_DIRECTORY / program), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.run(command).returncode)
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
