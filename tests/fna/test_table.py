import csv
import io
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import minmax_scale, scale

from benchmarks.harness import MEDCORE
from medcore.errors import InputError
from medcore.fna.analysis import analyse
from medcore.fna.features import CHARACTERISTICS, LABELS, NAMES
from medcore.fna.model import shipped_model
from medcore.fna.table import pasted_table, read_masses, template
from medcore.spreadsheet import to_excel
from tests.fna.tables import FEATURES, as_csv, frame

IDS = [f"{row:03}" for row in range(7, 47)]
CLEAN = frame(id=IDS, diagnosis="M")


def named(*forms):
    return [form.format(name) for form in forms for name in CHARACTERISTICS]


def test_every_reference_file_gives_its_expected_outcome(shared):
    folder, found, expected = shared / "data/fna", {}, {}
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        expected[row["file"]] = row["scored"]
        try:
            analysis = analyse(read_masses((folder / row["file"]).read_bytes()), shipped_model())
        except InputError:
            found[row["file"]] = "refuse"
        else:
            scored = analysis.rows[analysis.rows["status"] == "ok"]
            found[row["file"]] = str(len(scored))
            assert scored["training_case"].all() or row["file"] == "excel_offset.xlsx"
    assert found == expected | {"excel_offset.xlsx": "335"}  # its note allows scoring the sound rows


@pytest.mark.parametrize(
    "names",
    [
        NAMES,
        LABELS,
        load_breast_cancer().feature_names,
        named("{}1", "{}2", "{}3"),
        named("{}", "{} SE", "Worst {}"),
        named("MEAN_{}", "SE_{}", "LARGEST_{}"),
        named("x.{}_mean", "x.{}_sd_error", "x.{}_extreme"),
        named("{} (mean)", "{} (standard error)", "{} (worst)"),
    ],
    ids=lambda names: names[10],
)
def test_columns_are_matched_by_name_in_any_order(names):
    table = read_masses(as_csv(frame().set_axis(names, axis=1).sample(frac=1, axis=1, random_state=0)))
    np.testing.assert_array_equal(table.features, FEATURES[:40])
    assert table.notices == ()


@pytest.mark.parametrize(
    "header",
    [
        False,
        [f"V{n}" for n in range(30)],
        list(range(30)),
        named("{}", "{}.1", "{}.2"),
        named("{}", "{}", "{}"),
    ],
    ids=["none", "garbled", "numbers", "numbered repeats", "repeats"],
)
@pytest.mark.parametrize("rows", [1, 40])
def test_columns_are_taken_by_position_and_the_user_is_told(header, rows):
    table = read_masses(as_csv(frame(slice(0, rows)), header=header))
    np.testing.assert_array_equal(table.features, FEATURES[:rows])
    assert "by position" in table.notices[0]


@pytest.mark.parametrize(
    "data",
    [
        as_csv(CLEAN, sep=";", decimal=","),
        as_csv(CLEAN, sep=";", decimal=",", header=False),
        as_csv(CLEAN, decimal=","),
        as_csv(CLEAN, sep=" ", header=False),
        CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
        "Cytologie générale, 2024\n\n".encode("cp1252") + as_csv(CLEAN).replace(b"\n", b"\r\n,,,\r\n"),
        CLEAN.to_csv(header=False).encode(),
        to_excel(CLEAN),
    ],
    ids=["semicolons", "no header", "quoted commas", "spaces", "utf-16", "title", "index", "excel"],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(data):
    table = read_masses(data)
    np.testing.assert_array_equal(table.features, FEATURES[:40])
    assert table.ids == IDS


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("texture_mean", "", "is blank"),
        ("area_se", "n/a", "not a number"),
        ("area_se", "inf", "not a number"),
        ("radius_mean", "-1", "above zero"),
        ("smoothness_mean", "0", "above zero"),
        ("symmetry_worst", "275", "lost decimal point"),
        ("area_mean", "100.1", "must agree"),
        ("radius_worst", "2.538", "must agree"),
        ("texture_worst", "5", "below its mean"),
        ("radius_se", "40", "above its worst"),
    ],
)
def test_a_bad_value_withholds_only_its_row(column, value, cause, header):
    table = CLEAN.astype(str).head(4)
    table.loc[0, column] = value
    first, *others = read_masses(as_csv(table, header=header)).faults
    assert first.startswith(column)
    assert cause in first
    assert others == [""] * 3


def test_no_row_vanishes():
    lines = as_csv(CLEAN.head(3)).splitlines()
    average = b"Mean" + lines[1][3:]
    table = read_masses(b"\n".join([lines[0], b"001", lines[1], lines[0], lines[1], lines[2][:40], average]))
    assert table.sound.tolist() == [False, True, False, True, False, False]


@pytest.mark.parametrize("table", [CLEAN, CLEAN.assign(label="M")])
def test_a_row_that_has_slipped_sideways_is_withheld(table):
    lines = as_csv(table.head(3)).splitlines()
    table = read_masses(b"\n".join([*lines[:3], lines[3].replace(b"0.08758", b"0.08,758")]))
    assert table.sound.tolist() == [True, True, False]


PROGNOSTIC = frame(id=IDS, outcome=["N", "R"] * 20, time=31).assign(tumor_size=2.5, lymph_node_status=0)
REFUSED = {
    "standardised": (pd.DataFrame(scale(FEATURES), columns=NAMES), "standardised"),
    "unit range": (pd.DataFrame(minmax_scale(FEATURES), columns=NAMES), "between 0 and 1"),
    "logarithms": (np.log1p(frame()), "radius, perimeter and area disagree"),
    "prognostic": (PROGNOSTIC, "prognostic"),
    "prognostic, no recurrence": (PROGNOSTIC.iloc[::2], "prognostic"),
    "prognostic, no outcome": (PROGNOSTIC.drop(columns="outcome"), "prognostic"),
    "nine grades": (
        pd.DataFrame(np.random.default_rng(0).integers(1, 11, (40, 9))).add_prefix("V"),
        "nine-grade",
    ),
    "one missing": (frame().drop(columns="area_se"), "missing"),
    "twice": (pd.concat([frame(), frame()], axis=1), "two columns|more than once"),
}


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("kind", REFUSED)
def test_look_alikes_are_refused_with_the_reason(kind, header):
    table, reason = REFUSED[kind]
    with pytest.raises(InputError, match=f"(?i){reason}"):
        read_masses(as_csv(table, header=header))


def test_names_that_contradict_the_values_are_refused():
    shifted = frame(id=IDS).set_axis([*NAMES, "extra"], axis=1)
    partly_swapped = frame().set_axis(["texture", "radius", *(f"V{n}" for n in range(28))], axis=1)
    for table in (shifted, partly_swapped):
        with pytest.raises(InputError, match="header does not match"):
            read_masses(as_csv(table))


def test_unnamed_columns_in_another_order_are_refused():
    with pytest.raises(InputError, match="usual order"):
        read_masses(as_csv(frame()[sorted(NAMES)], header=False))


def test_a_diagnostic_table_with_clinical_columns_is_not_taken_for_the_prognostic_one():
    table = frame(id=IDS, side="R", time="09:30", age=50).assign(tumour_size=2.5, nodes=0, smoker="N")
    assert read_masses(as_csv(table)).sound.all()


def test_the_template_is_read_once_it_has_a_row():
    with pytest.raises(InputError, match="no rows"):
        read_masses(template())
    table = read_masses(template() + b"007,P-001,L,,A1," + as_csv(frame(slice(0, 1)), header=False))
    assert (table.ids, table.faults, table.column_for("accession")) == (["007"], [""], "accession")


@pytest.mark.parametrize("separator", ["\n", "\t", ", ", ",\n", " ", ";"])
def test_one_mass_can_be_pasted(separator):
    table = read_masses(pasted_table(separator.join(map(str, FEATURES[0]))))
    np.testing.assert_array_equal(table.features, FEATURES[:1])


def test_a_rows_file_holds_only_that_row():
    table = read_masses(b"Masses of P-001 and P-002\n" + as_csv(CLEAN, sep=";", decimal=","))
    (file,) = table.row_files([3])
    assert len(file.splitlines()) == 2
    np.testing.assert_array_equal(read_masses(file).features, FEATURES[[3]])


def test_the_row_limit_is_exact():
    assert len(read_masses(as_csv(CLEAN), max_rows=40).ids) == 40
    with pytest.raises(InputError, match="more than 39 rows"):
        read_masses(as_csv(CLEAN), max_rows=39)


def test_the_command_gives_a_row_for_each_row(tmp_path):
    table = frame(slice(0, 3), id=["007", "=1+1", "é"]).astype({"area_mean": str})
    table.loc[2, "area_mean"] = "?"
    (tmp_path / "in.csv").write_bytes(as_csv(table))
    done = subprocess.run([MEDCORE, "fna", "in.csv"], cwd=tmp_path, capture_output=True, check=True)
    rows = pd.read_csv(io.BytesIO(done.stdout), dtype=str, keep_default_na=False)
    assert rows["id"].tolist() == ["007", "'=1+1", "é"]
    assert rows[["status", "call"]].to_numpy().tolist()[::2] == [["ok", "malignant"], ["withheld", ""]]
    assert b"2 scored, 1 withheld" in done.stderr


def test_the_command_refuses_in_one_line(tmp_path):
    (tmp_path / "in.csv").write_bytes(as_csv(PROGNOSTIC))
    done = subprocess.run([MEDCORE, "fna", "in.csv"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
