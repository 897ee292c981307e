import io
from dataclasses import asdict, replace

import numpy as np
import pillow_heif
import pytest
import shapely
import vl_convert
from PIL import ExifTags, Image

from clinic import cases, drafts, files, filing, jobs, local_models, pictures, reports
from clinic.access import ForbiddenError
from clinic.methods.cosmesis import KIND, METHOD, REFIT, editing, graders, photographs, stored
from clinic.methods.cosmesis.stored import Work
from clinic.records import PatientDetails, Priority, Upload
from medcore.cosmesis import GRADES, Grader, charts, measure, shipped_grader
from medcore.cosmesis.charts.canvas import GRADE_COLOURS
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.visit import Visit, assess
from medcore.errors import InputError
from tests.cosmesis.shapes import torso
from tests.cosmesis.visits import drawn, encoded, submit

DOWN = "arms-down"


@pytest.fixture
def draft(staff):
    draft_id = drafts.start(staff.clinician, KIND)
    editing.attach_example(staff.clinician, draft_id)
    return staff.clinician, draft_id


def work(draft):
    return Work.of_draft(drafts.get(*draft))


def edit(draft, **changes):
    editing.mark(*draft, DOWN, asdict(replace(work(draft).visit.markings[DOWN], **changes)))


def prepared(data, crop=photographs.WHOLE):
    upload = Upload("front.jpg", data)
    return photographs.prepare(upload, photographs.decode(upload), DOWN, crop, consent=True)


def test_nothing_is_graded_until_the_landmarks_are_confirmed(draft):
    assert work(draft).result.suggestion.grade is None
    editing.confirm(*draft, DOWN)
    result = work(draft).result
    assert result.suggestion.grade == "good"
    assert result.measurements[DOWN].values["LBC"] == pytest.approx(
        measure(drawn().landmarks).values["LBC"], abs=0.3
    )
    assert result.skin.scar.length_cm == pytest.approx(4.1, abs=0.2)
    assert result.skin.colour.delta_l < 0


def test_moving_a_point_takes_the_grade_away_but_tracing_the_scar_does_not(draft):
    editing.confirm(*draft, DOWN)
    edit(draft, scar=())
    assert (work(draft).result.suggestion.grade, work(draft).result.skin.scar) == ("good", None)
    edit(draft, landmarks=replace(drawn().landmarks, notch=(601, 171)))
    assert work(draft).result.suggestion.grade is None


def test_a_doubt_that_was_not_shown_is_not_accepted(draft):
    edit(draft, straighten=6)
    editing.confirm(*draft, DOWN)
    assert work(draft).result.suggestion.grade is None
    editing.confirm(*draft, DOWN, work(draft).visit.markings[DOWN].doubts())
    assert "tilted by 6°" in work(draft).result.notes[0]


def test_changing_the_treated_side_turns_the_colour_difference_round(draft):
    editing.confirm(*draft, DOWN)
    editing.treat(*draft, side="right")
    assert work(draft).result.skin.colour.delta_l > 0


def test_a_correction_keeps_the_stored_result_until_something_changes(staff):
    case_id = submit(staff.clinician, scar=1, colour=1)
    strict = replace(shipped_grader(), rule=replace(shipped_grader().rule, cuts=(0.1, 0.2, 0.3)))
    version = local_models.add(staff.admin, KIND, strict.to_bytes(), {})
    local_models.activate(staff.admin, KIND, version)
    reopened = staff.clinician, drafts.reopen(staff.clinician, case_id, 1)
    assert (work(reopened).result.suggestion.grade, work(reopened).model_version) == (
        "good",
        shipped_grader().version,
    )
    editing.change(*reopened, lambda visit: replace(visit, scar=0))
    case = replace(
        stored.filing(work(reopened), drafts.get(*reopened).files, "fair"), patient=PatientDetails("P-001")
    )
    filing.save_correction(*reopened, case)
    now = cases.get(staff.viewer, case_id)
    assert (now.outcome, now.decision, now.model_version) == ("poor", "fair", version)
    assert cases.get(staff.viewer, case_id, 1).outcome == "good"


def test_only_arms_down_is_graded():
    up = Marking((1000, 800), torso(left_lift=5), confirmed=True)
    down = replace(up, landmarks=torso())
    both = assess(Visit(markings={"arms-up": up, DOWN: down}), shipped_grader())
    assert (both.suggestion.grade, both.measurements["arms-up"].values["LBC"]) == (
        "excellent",
        pytest.approx(5),
    )
    assert assess(Visit(markings={"arms-up": up}), shipped_grader()).suggestion.grade is None


def test_a_cropped_upload_is_never_stored(staff, data_dir):
    face = np.pad(drawn().image, ((300, 0), (0, 0), (0, 0)))
    face[:290] = (0, 255, 0)
    data = encoded(face, comment=b"only in the upload")
    shifted = drawn().landmarks.mapped(lambda points: points + np.array([0, 300]))
    case = cases.get(
        staff.clinician, submit(staff.clinician, data=data, landmarks=shifted, crop=[0, 0.25, 1, 1])
    )
    assert list(case.files) == [DOWN]
    kept = photographs.pixels(staff.clinician, case.files[DOWN])
    assert np.abs(kept.astype(int) - drawn().image).mean() < 2
    assert Work.of_case(case).visit.markings[DOWN].landmarks.notch == pytest.approx(drawn().landmarks.notch)
    assert not any(
        b"only in the upload" in path.read_bytes() for path in data_dir.rglob("*") if path.is_file()
    )


def test_photographs_are_closed_to_viewers_and_leave_without_metadata(staff):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Maker of the phone"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    data = encoded(exif=exif)
    case = cases.get(staff.viewer, submit(staff.clinician, data=data))
    assert files.read(staff.clinician, case.files["arms-down original"].id).data == data
    for file in case.files.values():
        assert not Image.open(io.BytesIO(pictures.show(staff.clinician, file.id))).getexif()
        with pytest.raises(ForbiddenError):
            pictures.show(staff.viewer, file.id)


def test_the_report_has_photographs_only_when_asked(staff):
    case = cases.get(staff.viewer, submit(staff.clinician, scar=1, colour=1, count=4))
    plain = METHOD.figures(case, {})
    assert [figure.caption for figure in plain][1:] == ["Published rule: good", "Shape model: good"]
    assert not any("data:image" in figure.content.to_json() for figure in plain)
    without, asked = (reports.pdf(staff.clinician, case.id, with_private=flag) for flag in (False, True))
    assert b"/DCTDecode" not in without
    assert b"/DCTDecode" in asked


def turned_by_exif(large):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(np.rot90(large), exif=exif)


def heic(large):
    pillow_heif.register_heif_opener()
    return encoded(drawn().image, "HEIF", quality=80, enc_params={"preset": "ultrafast"})


@pytest.mark.parametrize("save", [turned_by_exif, heic])
def test_a_phones_photograph_gives_the_clean_result(save):
    large = Image.fromarray(drawn().image).resize((8000, 6000), Image.Resampling.BILINEAR)
    phone, clean = (measure(prepared(data).marking.landmarks).values for data in (save(large), encoded()))
    for name in ("BRA", "LBC", "UNR"):
        assert phone[name] == pytest.approx(clean[name], abs=0.1)


def test_a_picture_of_something_else_gets_no_landmarks():
    noise = np.random.default_rng(0).integers(0, 255, (600, 800, 3), dtype=np.uint8)
    assert prepared(encoded(noise)).marking.landmarks is None


@pytest.mark.parametrize("landmarks", [False, replace(drawn().landmarks, mark_cm=250)])
def test_a_submission_without_sound_landmarks_waits_for_a_clinician(staff, landmarks):
    case = cases.get(staff.viewer, submit(staff.clinician, landmarks=landmarks, scar=0))
    assert (case.outcome, case.priority) == ("unconfirmed", Priority.UNASSESSED)
    assert reports.pdf(staff.viewer, case.id).startswith(b"%PDF")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"consent": False}, "consent"),
        ({"scar": 4}, "option scar"),
        ({"colr": 3}, "option colr"),
        ({"treatment": {"side": "left", "surgerey": "mastectomy"}}, "surgerey"),
        ({"count": 5}, "1 to 4 photographs"),
        ({"data": b"plain text"}, "not a readable photograph"),
        ({"data": encoded()[:5000]}, "cut short"),
        ({"data": encoded(drawn().image[:100])}, "under 240 pixels"),
        ({"crop": [0, 0.5, 1, 1]}, "outside the photograph"),
        ({"crop": [0.8, 0, 0.2, 1]}, "The crop"),
    ],
    ids=range(10),
)
def test_a_bad_submission_is_refused_with_the_cause(staff, options, cause):
    with pytest.raises(InputError, match=cause):
        submit(staff.clinician, **options)


def test_a_unit_refits_on_its_confirmed_grades_and_activates_the_result(staff):
    small = encoded(np.zeros((800, 1000, 3), np.uint8))
    for number in range(20):
        landmarks = torso(7 - number / 40, number / 20)
        case_id = submit(
            staff.clinician,
            f"P-{number}",
            data=small,
            landmarks=landmarks,
            scar=number % 4,
            colour=0,
            treatment={},
        )
        cases.confirm_outcome(staff.clinician, case_id, 1, GRADES[number % 4])
    mastectomy = submit(staff.clinician, "P-20", scar=0, colour=0, treatment={"surgery": "mastectomy"})
    cases.confirm_outcome(staff.clinician, mastectomy, 1, "poor")
    jobs.start(staff.admin, KIND, REFIT)
    jobs.run_waiting()
    model, _ = local_models.versions(staff.admin, KIND)
    assert model.report["local"]["kappa"] > model.report["shipped"]["kappa"]
    assert (model.report["cases"], graders.active()) == (20, shipped_grader())
    local_models.activate(staff.admin, KIND, model.version)
    case = cases.get(staff.viewer, submit(staff.clinician, scar=3, colour=0))
    assert (case.outcome, case.model_version) == ("poor", model.version)
    assert Grader.from_bytes(local_models.weights(model.version)).rule.name == "This unit's rule"


@pytest.mark.parametrize(("lift", "scar", "colour"), [(0, 0, 0), (2, 1, 2), (12, 3, 3)])
@pytest.mark.parametrize("weights", [None, {"LBC": 0.0, "scar": 2.0, "colour": 0.0}])
def test_the_planes_are_drawn_with_the_patient_in_the_right_band(lift, scar, colour, weights):
    grader = shipped_grader()
    grader = replace(grader, rule=replace(grader.rule, weights=weights or grader.rule.weights))
    suggestion = grader.suggest(measure(torso(left_lift=lift)).values | {"scar": scar, "colour": colour})
    for verdict, draw in (
        (suggestion.rule, charts.rule_planes_chart),
        (suggestion.shape, charts.shape_planes_chart),
    ):
        spec = draw(verdict).to_dict()
        paths, (patient,), _ = (layer["data"]["values"] for layer in spec["layer"])
        (band,) = (path for path in paths if path["fill"] == GRADE_COLOURS[verdict.grade])
        assert (
            shapely.Polygon(zip(band["x"], band["y"], strict=True)).distance(
                shapely.Point(*patient["x"], *patient["y"])
            )
            < 0.02
        )
        assert "This patient" in vl_convert.vegalite_to_svg(spec)
