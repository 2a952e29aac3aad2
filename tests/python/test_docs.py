"""The examples in the README and under ``docs/`` run, and their links lead somewhere.

A page's ``sh`` and ``python`` blocks run in order, in a copy of the folder that the demo writes.
``rust`` blocks are doctests of ``fisherline-io``. ``bash`` marks commands that are not to be run.
"""

import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """The language, code and first line number of each block."""
    text = page.read_text(encoding="utf-8")
    for block in FENCE.finditer(text):
        yield block[1], textwrap.dedent(block[2]), text.count("\n", 0, block.start(2)) + 1


def languages(page):
    return {language for language, _, _ in examples(page)}


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run(["fisherline", "demo", folder], check=True)
    return folder


@each([page for page in PAGES if languages(page) & {"sh", "python"}])
def test_the_examples_run(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "fisherline-demo"))
    names = {"__name__": "__main__"}
    for language, code, line in examples(page):
        if language == "sh":
            subprocess.run(["bash", "-exc", code], check=True, stdin=subprocess.DEVNULL)
        elif language == "python":
            # The padding makes a traceback name the line of the page.
            exec(compile("\n" * (line - 1) + code, page, "exec"), names)


@each(PAGES)
def test_no_example_escapes_the_tests(page):
    assert languages(page) <= {"sh", "python", "rust", "bash", "text", "json", "toml", "csv"}
    if "rust" in languages(page):
        doctests = (ROOT / "crates/fisherline-io/src/lib.rs").read_text(encoding="utf-8")
        assert f'../{page.relative_to(ROOT).as_posix()}")' in doctests


@each(PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name} has no #{anchor}"
