"""Seeded properties: no row is lost, and a case's answer depends on nothing but the case."""

import numpy as np
import pandas as pd
import pytest

from edcpaper.cli import main

pytestmark = pytest.mark.usefixtures("quietly")
REASONS = ["reason_1", "reason_2", "reason_3"]
each_policy = pytest.mark.parametrize(
    "kind",
    [(model, file) for model in ("blend", "network") for file in ("model.npz", "review_model.npz")],
    ids=" ".join,
)
WRITERS = {
    "plain.csv": lambda t, path: t.to_csv(path, index=False),
    "quoted.csv": lambda t, path: t.to_csv(path, index=False, quoting=1, lineterminator="\r\n"),
    "european.csv": lambda t, path: t.to_csv(path, index=False, sep=";", decimal=","),
    "tabs.tsv": lambda t, path: t.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "packed.csv.gz": lambda t, path: t.to_csv(path, index=False),
    "book.xlsx": lambda t, path: t.to_excel(path, index=False),
    "typed.parquet": lambda t, path: t.to_parquet(path),
    "text.parquet": lambda t, path: t.astype(str).to_parquet(path),
}


def assert_same_answers(found, expected):
    """Matched by identifier. Only the rank may depend on the batch."""
    found, expected = found.set_index("case"), expected.set_index("case").loc[found["case"]]
    assert found["decision"].astype(str).tolist() == expected["decision"].astype(str).tolist()
    for name in ("score", "probability"):
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-9, atol=2e-6)
    assert found[REASONS].fillna("").values.tolist() == expected[REASONS].values.tolist()


def some_batch(table, seed):
    stream = np.random.default_rng(seed)
    rows = stream.permutation(len(table))[: stream.choice([1, 2, 3, 8, 40])]
    return table.iloc[rows, stream.permutation(table.shape[1])]


@each_policy
def test_an_answer_does_not_depend_on_the_batch(policy, loans, kind):
    loaded, cases = policy(*kind), loans(300, 1)
    together = loaded.decide(cases)
    for seed in range(12):
        assert_same_answers(loaded.decide(some_batch(cases, seed)), together)


@pytest.mark.parametrize("name", WRITERS)
def test_an_answer_does_not_depend_on_the_files_format(policy, loans, tmp_path, name):
    loaded, cases = policy("blend"), loans(300, 2)
    together = loaded.decide(cases)
    for seed in range(6):
        batch = some_batch(cases, seed)
        WRITERS[name](batch, tmp_path / name)
        found = loaded.decide(tmp_path / name)
        assert found["case"].tolist() == batch["case"].tolist()
        assert_same_answers(found, together)


@each_policy
def test_an_answer_does_not_depend_on_the_route(policy, saved, loans, tmp_path, kind):
    loaded, cases = policy(*kind), loans(25, 3)
    file, output = tmp_path / "new.csv", tmp_path / "out.csv"
    cases.to_csv(file, index=False)
    assert main(["decide", str(saved(*kind)), str(file), "--output", str(output)]) == 0
    expected, as_text = loaded.decide(cases), pd.read_csv(file, dtype=str)
    assert list(pd.read_csv(output)) == list(expected)
    for found in (pd.read_csv(output), loaded.decide(str(file)), loaded.decide(as_text)):
        assert_same_answers(found, expected)
        assert found["rank"].tolist() == expected["rank"].tolist()
    for case in [*cases[:6].to_dict("records"), *as_text[6:12].to_dict("records")]:
        assert_same_answers(loaded.decide(case), expected)
    assert loaded.decide(cases, reasons=False).equals(expected.drop(columns=REASONS))


@pytest.mark.parametrize("seed", range(16))
def test_each_row_appears_once_in_its_place(saved, loans, tmp_path, seed):
    """Also rows that are repeated, mostly empty, or named like a total."""
    stream = np.random.default_rng(seed)
    cases = loans(30, seed).sample(stream.choice([1, 2, 5, 60]), replace=True, random_state=seed)
    cases = cases.reset_index(drop=True)
    for name in ("debt", "contract", "opened", "late", "margin"):
        cases[name] = cases[name].mask(stream.random(len(cases)) < stream.choice([0, 0.3, 0.9]))
    cases.loc[len(cases) - 1, "case"] = stream.choice(["Max Weber", "Summers", "A4", "007"])
    name = list(WRITERS)[seed % len(WRITERS)]
    WRITERS[name](cases, tmp_path / name)
    flags = [[], ["--no-reasons"], ["--count", "3"], ["--by-cutoff"]][stream.integers(4)]
    files = [saved("limited"), tmp_path / name, "--output", tmp_path / "out.csv"]
    assert main(["decide", *map(str, files), *flags]) == 0
    found = pd.read_csv(tmp_path / "out.csv", dtype={"case": str})
    assert found["case"].tolist() == cases["case"].tolist() and found["score"].notna().all()
    assert sorted(found["rank"]) == list(range(1, len(cases) + 1))


def test_sorting_a_file_of_ties_changes_no_decision(policy, loans):
    twins = loans(5, 4).sample(200, replace=True, random_state=0)
    twins["case"] = [f"T{n}" for n in range(200)]
    one, other = (policy("limited").decide(t).set_index("case") for t in (twins, twins[::-1]))
    assert one["decision"].sum() == 20 and one.equals(other[::-1])
