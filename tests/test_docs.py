"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from splicewire.cli.main import COMMANDS, build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "\n".join(
        re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    )


def test_the_tutorial_runs(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["sh", "-e"],
        input=blocks("tutorial.md", "sh"),
        text=True,
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        check=True,
    )
    assert (tmp_path / "results/report.html").exists()
    assert (tmp_path / "from-counts/validation.tsv").exists()


def test_the_python_page_runs():
    names = {}
    exec(blocks("python.md", "python"), names)
    assert names["network"].edges.height == 100  # one for each planted pair


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_exist(page):
    text = page.read_text().replace("\\\n", " ")
    for line in re.findall(rf"^ *splicewire ((?:{'|'.join(COMMANDS)}) [^|&<>\[\n]*)$", text, re.M):
        if "..." in line:
            continue
        words = shlex.split(line, comments=True)
        assert build_parser(words[0]).parse_args(words).command == words[0]
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
