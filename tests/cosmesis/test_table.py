import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from medcore.cosmesis import Breast, grade_table
from medcore.cosmesis.table import MAX_ROWS
from medcore.errors import InputError
from medcore.spreadsheet import to_excel
from tests.cosmesis.shapes import as_row, torso

CLEAN = "id,lbc,scar,colour\n007,0.3,0,0\nP-2,1.5,1,0.5\nP-3,4.5,0,0\n"


def graded(text):
    return grade_table(text.encode()).rows


def graded_landmarks(*rows):
    return graded(pd.DataFrame(rows).to_csv(index=False))


def run(*arguments):
    command = [Path(sys.executable).with_name("medcore"), "cosmesis", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_each_row_gets_its_grade_and_keeps_its_id():
    assert graded(CLEAN)[["id", "status", "grade"]].to_numpy().tolist() == [
        ["007", "ok", "excellent"],
        ["P-2", "ok", "good"],
        ["P-3", "ok", "poor"],
    ]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Cosmesis audit\n\n" + CLEAN.replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
        CLEAN.replace("id,lbc,scar,colour", "Patient ID,LBC (cm),Scar score, COLOR").encode(),
        b"colour,scar,LBC (mm),id\n0,0,3,007\n0.5,1,15,P-2\n0,0,45,P-3\n",
        CLEAN.replace("1.5", "1.5 cm").encode(),
        to_excel(pd.read_csv(io.StringIO(CLEAN), dtype={"id": str})),
    ],
    ids=["semicolons", "utf-16", "title", "headings", "millimetres", "unit in cell", "excel"],
)
def test_a_table_as_people_save_it_gives_the_clean_result(data):
    pd.testing.assert_frame_equal(grade_table(data).rows, graded(CLEAN))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",1,1", "LBC is blank"),
        ("-1,1,1", "LBC is -1"),
        ("45,1,1", "LBC is 45"),
        ("1,4,1", "scar is 4"),
        ("1,1,red", "colour is “red”"),
        ("inf,1,1", "not a number"),
        ("2,3,1,0", "more cells than the header"),
    ],
)
def test_a_faulty_row_is_withheld_and_the_others_are_graded(row, cause):
    rows = graded(f"lbc,scar,colour\n1,1,1\n{row}\n1,1,1\n")
    assert rows["status"].tolist() == ["ok", "withheld", "ok"]
    assert cause in rows["reason"][1]
    assert pd.isna(rows["grade"][1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,scar,colour\n1,1,1\n", "no lbc column"),
        ("1.5,1,1\n2,0,0\n", "header row"),
        ("lbc,scar,colour\n", "no rows"),
        ("lbc,scar\nmm,\n8,1\n", "millimetres"),
        ("lbc,LBC,scar\n1,2,1\n", "More than one column"),
        ("lbc,scar by panel,colour\n1,3,1\n", "the scar score"),
        ("notch_x,notch_y\n1,2\n", "right_contour_0_x"),
        ("lbc,scar\n" + "1,1\n" * (MAX_ROWS + 1), "more than 50,000 rows"),
    ],
    ids=range(8),
)
def test_an_unusable_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        graded(text)


def test_a_summary_row_is_not_graded_as_a_patient():
    assert graded(CLEAN + "Mean,2.1,0.3,0.2\n")["status"].tolist() == ["ok", "ok", "ok", "withheld"]


def test_mastectomy_is_measured_but_not_graded():
    row = graded_landmarks(as_row(torso(6, 1)) | {"surgery": "Mastectomy"}).iloc[0]
    assert (row["status"], row["LBC"], pd.isna(row["grade"])) == ("ok", 2, True)


def test_blank_optional_points_are_named_and_half_points_withheld():
    whole = torso(6, 1)
    rows = graded_landmarks(
        as_row(replace(whole, mark=None)),
        as_row(replace(whole, left=Breast(whole.left.contour))),
        as_row(whole) | {"mark_y": None},
    )
    assert rows["status"].tolist() == ["ok", "ok", "withheld"]
    for reason, words in zip(
        rows["reason"], ["estimated", "nipple is missing", "mark_y is blank"], strict=True
    ):
        assert words in reason


def test_tilted_landmarks_are_measured_as_given():
    row = graded_landmarks(as_row(torso().rotated(5, (0, 0)))).iloc[0]
    assert row["LBC"] == pytest.approx(1.4, abs=0.02)
    assert "tilted by 5°" in row["reason"]


def test_an_implausible_scale_does_not_decide_the_grade():
    scored = as_row(torso(left_lift=4)) | {"scar": 0, "colour": 0}
    rows = graded_landmarks(scored, scored | {"mark_cm": 2.5}, scored | {"mark_cm": 250})
    assert rows["LBC"].tolist() == pytest.approx([4, 0.4, 40])
    assert rows["grade"].tolist() == ["fair"] * 3


def test_the_command_writes_csv_in_which_text_stays_text(tmp_path):
    (tmp_path / "in.csv").write_text(CLEAN.replace("P-2", "=1+Ż"), encoding="utf-8")
    done = run(tmp_path / "in.csv")
    assert done.returncode == 0
    assert pd.read_csv(io.StringIO(done.stdout), dtype=str)["id"].tolist() == ["007", "'=1+Ż", "P-3"]


def test_the_command_refuses_in_one_line_and_keeps_the_input(tmp_path):
    table = tmp_path / "in.csv"
    table.write_text(CLEAN)
    done = run(table, "--out", table)
    assert (done.returncode, done.stderr.count("\n"), table.read_text()) == (1, 1, CLEAN)
