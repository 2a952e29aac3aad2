"""The examples in the README and under ``docs/`` run, and their links lead somewhere.

A page's ``sh`` and ``python`` blocks run in order, in a copy of the folder that the demo writes.
Its ``rust`` blocks then run as one ``main``. ``bash`` marks commands that are not to be run.
"""

import json
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
RUN = {"sh", "python", "rust"}
SHOWN = {"bash", "text", "json", "toml", "csv"}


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


def run_rust(blocks):
    """Compiles against the libraries that the checkout has built, which takes only seconds."""
    cargo = ["cargo", "build", "--locked", "--release", "--lib", "--message-format=json"]
    units = map(json.loads, subprocess.check_output(cargo, cwd=ROOT).splitlines())
    built = {unit["target"]["name"]: unit["filenames"][0] for unit in units if "filenames" in unit}
    libraries = [f"--extern={name}={built[name]}" for name in ["fisherline", "fisherline_io"]]
    libraries += ["-L", Path(built["rayon"]).parent]
    main = "fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{}Ok(())\n}}"
    Path("page.rs").write_text(main.format("".join(blocks)), encoding="utf-8")
    subprocess.run(["rustc", "--edition=2024", "-Dwarnings", *libraries, "page.rs"], check=True)
    subprocess.run(["./page"], check=True)


@each([page for page in PAGES if languages(page) & RUN])
def test_the_examples_run(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "fisherline-demo"))
    names = {"__name__": "__main__"}
    for language, code, line in examples(page):
        if language == "sh":
            subprocess.run(["bash", "-exc", code], check=True, stdin=subprocess.DEVNULL)
        elif language == "python":
            # The padding makes a traceback name the line of the page.
            exec(compile("\n" * (line - 1) + code, page, "exec"), names)
    if rust := [code for language, code, _ in examples(page) if language == "rust"]:
        run_rust(rust)


@each(PAGES)
def test_no_example_escapes_the_tests(page):
    assert languages(page) <= RUN | SHOWN


@each(PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name} has no #{anchor}"
