"""Runs the teaching chapters as Colab would: with a kernel, but no edcpaper and no `[book]` extra.

To spare a download, the environment links to this one's copies of the basic dependencies. The
package itself is really installed, by the chapter, from a local git repository.
"""

import json
import shutil
import subprocess
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from packaging.requirements import Requirement

from edcpaper import homework, repository

ROOT = Path(__file__).parents[2]
CHAPTERS = {path.stem: path.read_text("utf-8") for path in (ROOT / "notebooks").glob("*.ipynb")}
TEACHING = sorted(name for name, text in CHAPTERS.items() if repository.EMPTY_ADDRESS in text)
SHEETS = [name for name in TEACHING if homework.sheet(CHAPTERS[name])]


def needed_by(requirements):
    """The installed distributions that these requirements need, at any depth."""
    found, seen = {}, set()
    waiting = [Requirement(text) for text in requirements]
    while waiting:
        wanted = waiting.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        package = distribution(wanted.name)
        found[package.name] = package
        extras = [{"extra": extra} for extra in ("", *wanted.extras)]
        for need in map(Requirement, package.requires or []):
            if need.marker is None or any(map(need.marker.evaluate, extras)):
                waiting.append(need)
    return found.values()


def run(text, folder, address, **options):
    notebook = nbformat.reads(text, 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace('repository = ""', f'repository = "{address}"')
    resources = {"metadata": {"path": folder}}
    NotebookClient(notebook, kernel_name="bare", resources=resources, **options).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """The environment's folder. It is the kernel "bare"."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    basic = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for package in needed_by([*basic, "ipykernel", "pip"]):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / name).exists():  # two packages may share a folder
                (site / name).symlink_to(package.locate_file(name))

    kernel = folder / "kernels/bare/kernel.json"
    kernel.parent.mkdir(parents=True)
    argv = [str(folder / "bin/python"), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel.write_text(json.dumps({"argv": argv, "display_name": "bare", "language": "python"}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(folder))
        patch.setenv("PIP_NO_DEPS", "1")  # replacing a linked package would remove the original
        patch.delenv("PYTHONPATH", raising=False)
        yield folder


@pytest.fixture(scope="module")
def installed(bare, tmp_path_factory):
    """The same, after a first chapter has failed without the address and then run with it."""
    source = tmp_path_factory.mktemp("repository")
    for folder in ("edcpaper", "notebooks"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, source)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*author, "commit", "--message", "first"]):
        subprocess.run(["git", *words], cwd=source, check=True, capture_output=True)

    with pytest.raises(CellExecutionError) as stopped:
        run(CHAPTERS["bayes_decisions"], bare, address="")
    assert "Fill in `repository`" in stopped.value.evalue
    run(CHAPTERS["bayes_decisions"], bare, source.as_uri())
    return bare


def test_the_environment_has_the_package_but_no_extra(installed):
    pip = [installed / "bin/python", "-m", "pip", "list", "--format", "json"]
    names = {package["name"] for package in json.loads(subprocess.check_output(pip, cwd=installed))}
    assert "edcpaper" in names
    assert not names & {"empulse", "jupytext", "nbformat", "papermill", "rdata", "xgboost-cpu"}


@pytest.mark.parametrize("name", TEACHING)
def test_a_teaching_chapter_runs_and_installs_nothing_again(installed, name, tmp_path, cache):
    outputs = run(CHAPTERS[name], tmp_path, address=(tmp_path / "nowhere").as_uri())
    assert outputs and not [output.text for output in outputs if output.get("name") == "stderr"]
    assert "Skipped" not in "".join(output.get("text", "") for output in outputs)


@pytest.mark.parametrize("name", SHEETS)
def test_the_installed_command_writes_a_sheet_that_lacks_only_answers(installed, name, tmp_path):
    command = [installed / "bin/edcpaper", "notebooks", ".", "--exercises"]
    subprocess.run(command, cwd=tmp_path, check=True)
    sheet = (tmp_path / f"{name}_exercises.ipynb").read_text("utf-8")
    outputs = run(sheet, tmp_path, address="", allow_errors=True)
    errors = {output.ename for output in outputs if output.output_type == "error"}
    assert errors == {"NotImplementedError"}
