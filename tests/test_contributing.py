"""The walkthroughs in CONTRIBUTING.md work, with no edit beyond their new modules and registry lines."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from samples import ROOT


def list_blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "CONTRIBUTING.md").read_text("utf-8"))


def test_walkthroughs_extend_copy_of_package(tmp_path):
    for directory in ("helly_solver", "instances"):
        shutil.copytree(ROOT / directory, tmp_path / directory)
    for source in list_blocks("python"):
        with (tmp_path / source.split()[1]).open("x", encoding="utf-8") as module:
            module.write(source)
    for header, anchor, addition in map(str.splitlines, list_blocks("diff")):
        registry = tmp_path / header.split()[1]
        registry.write_text(registry.read_text("utf-8").replace(anchor[1:], f"{anchor[1:]}\n{addition[1:]}"), "utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(tmp_path)}
    examples = re.split(r"(?m)^\$ ", "".join(list_blocks("sh-session")))[1:]
    assert examples
    for command, _, expected in (example.partition("\n") for example in examples):
        run = subprocess.run(["bash", "-c", command], capture_output=True, text=True, cwd=tmp_path, env=environment)
        assert run.returncode == 0, run.stderr
        expected = re.sub(r"[\d.]+ s\)", "...)", expected)
        assert doctest.OutputChecker().check_output(expected, run.stdout, doctest.ELLIPSIS), run.stdout
