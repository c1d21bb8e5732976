"""The examples in the manual and in the help run, and print what they show."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import ROOT

import helly_solver
from helly_solver.cli.main import COMMANDS

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "instances", tmp_path / "instances")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def list_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def parametrize_pages(language):
    pages = [page for page in PAGES if list_blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=[str(page.relative_to(ROOT)) for page in pages])


def normalize_output(text):
    """Remove what varies between runs: times, statistics, the winning engine, and the notes on standard error."""
    text = re.sub(r"\b(search|sat|ilp), (?=[\d.]+ s)", "", text)
    text = re.sub(r'"solvers": \[.*?\]', "SOLVERS", text, flags=re.DOTALL)
    text = re.sub(r'\d+\.\d+ s\b|"seconds": [\d.e-]+', "TIME", text)
    return re.sub(r"^helly: (read|merged|compiling) .*\n", "", text, flags=re.MULTILINE)


@parametrize_pages("console")
def test_console_examples_print_expected_output(working_directory, page):
    for block in list_blocks(page, "console"):
        for example in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
            command, _, expected = example.partition("\n")
            run = subprocess.run(["bash", "-c", command], capture_output=True, text=True, stdin=subprocess.DEVNULL)
            assert "Traceback" not in run.stderr, run.stderr
            assert run.returncode == 0 or expected, run.stderr
            outputs = [run.stdout, run.stderr + run.stdout, run.stdout + run.stderr]
            check = doctest.OutputChecker().check_output
            assert any(check(normalize_output(expected), normalize_output(each), FLAGS) for each in outputs), (
                f"{command}\n{outputs[1]}"
            )


@parametrize_pages("pycon")
def test_python_examples_print_expected_output(working_directory, page):
    class NormalizingChecker(doctest.OutputChecker):
        def check_output(self, expected, actual, flags):
            return super().check_output(normalize_output(expected), normalize_output(actual), flags)

    source = "\n".join(list_blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(source, {"hs": helly_solver}, page.name, str(page), 0)
    assert doctest.DocTestRunner(NormalizingChecker(), optionflags=FLAGS).run(test).failed == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_help_example_runs(working_directory, helly, command):
    lines = helly(command, "--help").out.partition("Example:\n")[2].strip().splitlines()
    assert any(f"helly {command} " in f"{line} " for line in lines)
    run = subprocess.run(["bash", "-e", "-c", "\n".join(lines)], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
