"""The API reference lists every public name, and shows signatures and examples correctly."""

import html
import re
import subprocess
import sys

import pytest
from samples import ROOT

import helly_solver as hs


def test_built_manual_documents_public_names(tmp_path):
    pytest.importorskip("mkdocstrings")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict", "-q", "-d", tmp_path], cwd=ROOT, check=True)
    page = (tmp_path / "api.html").read_text("utf-8")

    anchors = set(re.findall(r'id="helly_solver\.([\w.]+)"', page))
    top_level_names = set(hs.__all__) - {"certificates", "geometry", "learners"}
    assert top_level_names <= {anchor.rpartition(".")[2] for anchor in anchors}
    assert {f"learners.{name}" for name in hs.learners.__all__} <= anchors
    assert {f"operations.{name}" for name in hs.operations.__all__} <= anchors
    assert {f"families.{family.__name__}" for family in hs.families.FAMILIES.values()} <= anchors
    assert not [anchor for anchor in anchors if "._" in anchor]

    text = html.unescape(re.sub(r"<[^>]+>", "", page))
    assert "growth(concepts, size, at_most=None, **options)" in text
    assert "(runner)" not in text
    assert ">>> " in text and "<blockquote>" not in page
    assert "--engine [auto|search|sat|ilp]" in (tmp_path / "commands.html").read_text("utf-8")
