"""The manual's examples run, and its reference misses nothing."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import keeptrack as kt
from docs import api
from keeptrack.holes.catalogue.export import TABLES
from keeptrack.holes.methods.published import vote
from tests.holes.scenes import restless

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
DEMO = "keeptrack demo -o demo\n"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.M | re.S)


def run(line, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "MPLBACKEND": "agg"}
    result = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def after_the_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    run(["bash", "-ec", DEMO], folder)
    return folder


@pytest.mark.compiled
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh") or blocks(page, "python")])
def test_the_examples_run(page, after_the_demo, tmp_path):
    """Blocks marked `sh` or `python` run, in order. Those that need a user's own files are not marked."""
    shutil.copytree(after_the_demo, tmp_path, dirs_exist_ok=True)
    shutil.copy(ROOT / "docs" / "stand_ins.py", tmp_path)
    run(["bash", "-ec", "".join(blocks(page, "sh")).replace(DEMO, "")], tmp_path)
    run([sys.executable, "-W", "error", "-c", "\n".join(blocks(page, "python"))], tmp_path)


def test_the_example_of_the_vote_runs():
    assert tuple(doctest.testmod(vote)) == (0, 1)


def test_the_example_settings_load(tmp_path):
    (tmp_path / "example.toml").write_text(blocks("settings.md", "toml")[0])
    assert kt.Settings.load(tmp_path / "example.toml").memory_days == 10


def test_every_setting_is_listed_with_its_default():
    text = PAGES["settings.md"].read_text()
    assert text == api.settings_page(), "Run `python docs/api.py`."
    assert "| `memory_days` | 6 |" in text
    assert [name for name in kt.Settings.model_fields if f"| `{name}` |" not in text] == []


@pytest.mark.parametrize("table", TABLES)
def test_every_column_is_explained(table):
    sections = dict(re.findall(r"^## (\w+)\n(.*?)(?=^## )", PAGES["catalogue.md"].read_text(), re.M | re.S))
    sections["outlook"] = PAGES["outlook.md"].read_text()
    inherited = {"history": ["regions"], "passages": ["history", "regions"]}
    text = "".join(sections[name] for name in [table, *inherited.get(table, [])])
    found = getattr(kt.track_holes(restless(0, 3)), table)
    columns = found() if table == "outlook" else found
    assert [column for column in columns if f"`{column}`" not in text] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_api_reference_is_current():
    assert PAGES["api.md"].read_text() == api.page(), "Run `python docs/api.py`."
    assert set(kt.__all__) - {name.rpartition(".")[2] for name, _ in api.public()} == {
        "InputError",
        "Settings",
    }


@pytest.mark.parametrize("name", dict(api.public()))
def test_a_public_function_documents_and_types_its_parameters(name):
    member = dict(api.public())[name]
    described = {word.strip("* ") for names in api.documented(member)[1] for word in names.split(",")}
    assert described == {parameter.name for parameter in api.parameters(member)}
    for parameter in api.parameters(member):
        assert not re.fullmatch(r"(typing\.)?Any|.*_empty.*", str(parameter.annotation)), parameter.name
