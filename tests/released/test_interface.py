"""What a release offered is still there: names, arguments, flags, columns and parameters.

Each JSON file here was written by running this file as a script against that release's package:

    PYTHONPATH=RELEASE python tests/released/test_interface.py > tests/released/COMMIT.json

A record is never edited. A name that has to move goes into `edcpaper/moved.py`.
"""

import ast
import contextlib
import inspect
import io
import json
import pkgutil
import re
import sys
import tempfile
from pathlib import Path

import pandas as pd
import papermill
import pytest
from sklearn.dummy import DummyClassifier

import edcpaper
from edcpaper import reproduction
from edcpaper.benchmark import review_queue
from edcpaper.cli import main
from edcpaper.data.catalogue import load
from edcpaper.experiments import paper_a, paper_b
from edcpaper.experiments.runner import run
from edcpaper.report.problem import read_problem
from edcpaper.report.study import Study

NOTEBOOKS = Path(edcpaper.__file__).parents[1] / "notebooks"
VERBS = ("reproduce", "scorecard", "notebooks", "report", "page", "decide", "evaluate")
each_release = pytest.mark.parametrize(
    "record",
    [
        pytest.param(json.loads(p.read_text()), id=p.stem)
        for p in Path(__file__).parent.glob("*.json")
        if p.stat().st_size
    ],
)


def find(name):
    """The object of a dotted name. A dataclass's field has none, and gives None."""
    owner, _, last = name.rpartition(".")
    with contextlib.suppress(AttributeError, ImportError):
        return pkgutil.resolve_name(name)
    if last not in getattr(pkgutil.resolve_name(owner), "__dataclass_fields__", ()):
        raise AttributeError(f"{name} is gone.")


def arguments(thing):
    """Each argument's name, kind and default, where that is a plain value."""
    if not (inspect.isclass(thing) or inspect.isfunction(thing) or inspect.ismethod(thing)):
        return None
    if inspect.isclass(thing) and issubclass(thing, BaseException):
        return None
    plain = (str, int, float, tuple, type(None))
    return [
        [
            p.name,
            p.kind.name,
            None
            if p.default is p.empty
            else repr(p.default)
            if isinstance(p.default, plain)
            else "...",
        ]
        for p in inspect.signature(thing).parameters.values()
    ]


def check_calls(name, old, thing):
    """Raise unless every call that fitted the `old` arguments means the same to `thing`."""
    signature, now = inspect.signature(thing), {a[0]: a[2] for a in arguments(thing)}
    named = [(n, default) for n, kind, default in old if not kind.startswith("VAR")]
    by_position = [n for n, kind, _ in old if kind == "POSITIONAL_OR_KEYWORD"]
    bound = signature.bind_partial(*by_position).arguments
    assert list(bound) == by_position, f"{name} takes its arguments in another order."
    signature.bind(**dict(named))
    signature.bind(**{n: None for n, default in named if default is None})
    for n, default in named:
        assert default is None or now.get(n, default) == default, f"{name}: {n} has a new default."


def printed(*words):
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        main([str(word) for word in words])
    return text.getvalue()


def flags():
    return {
        verb: sorted(set(re.findall(r"--[a-z][a-z-]+", printed(verb, "--help").split("\n\n")[0])))
        for verb in VERBS
    }


def parameters():
    paths = sorted(NOTEBOOKS.glob("*.ipynb"))
    return {path.stem: list(papermill.inspect_notebook(str(path))) for path in paths}


def outputs(folder):
    """The columns of what is printed or written, and the attributes of what is returned."""
    found = {"scorecard --csv": printed("scorecard", "--csv").split("\n")[0].split(",")}
    load("german").features.to_csv(folder / "new.csv", index=False)
    for name, costs in {"two actions": {}, "review": {"review_cost": 100}}.items():
        study = Study(read_problem(None, None, None, **costs), n_estimators=1, max_epochs=2)
        study.write(folder / name)
        printed(
            "decide",
            folder / name / "model.npz",
            folder / "new.csv",
            "--output",
            folder / name / "new.csv",
        )
        summary = json.loads((folder / name / "summary.json").read_text("utf-8"))
        found[f"{name}: files"] = sorted(path.name for path in (folder / name).iterdir())
        found[f"{name}: summary.json"] = sorted(pd.json_normalize(summary))
        for table in ("decisions.csv", "new.csv"):
            found[f"{name}: {table}"] = list(pd.read_csv(folder / name / table))
        model = edcpaper.load_model(folder / name / "model.npz")
        for label, thing in {
            "Study": study,
            "Problem": study.problem,
            "Study.model": study.model,
            "load_model": model,
        }.items():
            found[f"{name}: {label}"] = sorted(own_members(type(thing), *vars(thing)))
    saved = Path(__file__).with_name("bbc4c9b")
    evaluation = printed("evaluate", saved / "model.npz", saved / "cases.csv", "--json")
    found["evaluate --json"] = sorted(pd.json_normalize(json.loads(evaluation)))
    found["compare"] = list(edcpaper.compare("synthetic_1", {"Mine": DummyClassifier()}, 1))
    found["core_hours"] = list(reproduction.core_hours())
    found["experiments"] = list(reproduction.plans())
    for experiment in (
        paper_a.deep_table(),
        paper_b.reject_table("australian"),
        review_queue.review_table("hmeq"),
    ):
        found[f"run: {experiment.methods[0].family}"] = sorted(run(experiment, 1))
    return found


@each_release
def test_every_name_is_there_and_takes_the_same_calls(record):
    for name, old in record["names"].items():
        thing = find(name)
        if old is not None:
            check_calls(name, old, thing)


@each_release
def test_every_flag_is_there(record):
    now = flags()
    assert [(v, f) for v, old in record["flags"].items() for f in old if f not in now[v]] == []


@each_release
def test_every_notebook_has_its_parameters(record):
    now = parameters()
    assert [(n, p) for n, old in record["parameters"].items() for p in old if p not in now[n]] == []


@each_release
def test_every_output_has_its_columns(record, tmp_path, cache):
    now = outputs(tmp_path)
    for name, old in record["outputs"].items():
        if name.endswith("csv"):  # a program may take these columns by position
            assert now[name][: len(old)] == old, name
        else:
            assert set(old) - set(now[name]) == set(), name


@pytest.mark.parametrize(
    "changed",
    [
        lambda rows, seed=0: None,
        lambda data, seed=1: None,
        lambda data, *, seed=0: None,
        lambda data, seed: None,
        lambda data, workers=1, seed=0: None,
        lambda data, seed=0, *, workers: None,
        lambda data: None,
    ],
)
def test_a_changed_signature_is_found(changed):
    old = arguments(lambda data, seed=0: None)
    check_calls("f", old, lambda data, seed=0, workers=1: None)
    with pytest.raises((AssertionError, TypeError)):
        check_calls("f", old, changed)


def offered():
    """The public names with their members, and all that the notebooks import or reach."""
    names = {f"edcpaper.{name}" for name in edcpaper.__all__}
    members = {f"{n}.{m}" for n in names if inspect.isclass(find(n)) for m in own_members(find(n))}
    reached = set()
    for path in NOTEBOOKS.glob("*.py"):
        nodes, imports = list(ast.walk(ast.parse(path.read_text("utf-8")))), {}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("edcpaper"):
                imports |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        names |= set(imports.values())
        for node in (node for node in nodes if isinstance(node, ast.Attribute)):
            reached.add(node.attr)
            if inspect.ismodule(
                find(imports.get(getattr(node.value, "id", ""), "edcpaper.savings"))
            ):
                names.add(f"{imports[node.value.id]}.{node.attr}")
    for module in [m for n, m in sys.modules.items() if n.startswith("edcpaper.")]:
        for name, kind in inspect.getmembers(module, inspect.isclass):
            if kind.__module__ == module.__name__ and ".network." not in kind.__module__:
                members |= {f"{module.__name__}.{name}.{m}" for m in own_members(kind) & reached}
    return {name: arguments(find(name)) for name in sorted(names | members)}


def own_members(kind, *more):
    ours = [k for k in kind.__mro__ if k.__module__.startswith("edcpaper")]
    found = {name for k in ours for name in [*vars(k), *getattr(k, "__dataclass_fields__", ())]}
    return {name for name in found.union(more) if not name.startswith(("_", "set_"))}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "names": offered(),
            "flags": flags(),
            "parameters": parameters(),
            "outputs": outputs(Path(folder)),
        }
    entries = {
        p: ",\n".join(f'  "{k}": {json.dumps(v)}' for k, v in parts[p].items()) for p in parts
    }
    print("{\n" + ",\n".join(f' "{p}": {{\n{text}\n }}' for p, text in entries.items()) + "\n}")
