from dataclasses import replace

import cv2
import numpy as np
import pytest
import skimage.data
from pydantic import TypeAdapter

from benchmarks.cosmesis_photo.accuracy import PATIENT_STEP, SEED
from benchmarks.cosmesis_photo.errors import errors_mm
from benchmarks.cosmesis_photo.scenes import RENDERERS, TONES, Scene, scene
from medcore.cosmesis.photo import Proposal, propose
from medcore.cosmesis.photo.phantom import Style, paint
from medcore.errors import InputError
from training.cosmesis_prior import annotations

TARGETS_MM = {"nipple": 2, "contour": 3, "LBC": 3}


def repainted(landmarks, **style):
    return paint(landmarks, 20, np.full((900, 1200, 3), (60, 100, 170), np.float32), Style(**style)).astype(
        np.uint8
    )


def assert_found(image, landmarks, px_per_cm=20):
    proposal = propose(image)
    errors = errors_mm(proposal.landmarks, Scene(image, landmarks, px_per_cm))
    assert proposal.sure
    for name, target in (TARGETS_MM | {"notch": 5, "mark": 2}).items():
        assert errors[name] <= target, name


@pytest.mark.parametrize("zoom", [0.4, 1, 10 / 3])
def test_every_landmark_of_the_example_is_found_at_any_resolution(drawn, zoom):
    image = cv2.resize(drawn.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    assert_found(image, drawn.landmarks.mapped(lambda points: points * zoom), 20 * zoom)


def test_a_small_torso_off_centre_is_found(drawn):
    image = np.pad(drawn.image, ((400, 0), (900, 100), (0, 0)), mode="edge")
    assert_found(image, drawn.landmarks.mapped(lambda points: points + np.array([900, 400])))


@pytest.mark.parametrize("degrees", [-7, 7])
def test_a_tilted_torso_is_found_and_left_tilted(drawn, degrees):
    turn = cv2.getRotationMatrix2D((600, 450), -degrees, 1)
    image = cv2.warpAffine(drawn.image, turn, (1200, 900), borderMode=cv2.BORDER_REPLICATE)
    assert_found(image, drawn.landmarks.rotated(degrees, (600, 450)))


@pytest.mark.parametrize("renderer", RENDERERS)
def test_unseen_patients_keep_the_documented_accuracy(shared, renderer):
    errors, tones = [], list(TONES.values())
    for index, shapes in enumerate(annotations(shared / "data", held_out=True)[::PATIENT_STEP]):
        truth = scene(
            shapes[index % len(shapes)], RENDERERS[renderer], tones[index % len(tones)], SEED + index
        )
        errors.append(errors_mm(propose(truth.image).landmarks, truth))
    # The lit phantoms miss the contour target, since their contours' upper parts do not show.
    limits = TARGETS_MM | ({"contour": 4.5} if renderer == "lit" else {})
    for name, target in limits.items():
        assert np.median([error[name] for error in errors]) <= target, name


def test_a_missing_nipple_is_not_invented_from_a_mole(drawn):
    image = repainted(replace(drawn.landmarks, left=replace(drawn.landmarks.left, nipple=None)))
    cv2.circle(image, (820, 520), 5, (110, 70, 50), cv2.FILLED)
    proposal = propose(image)
    assert not proposal.sure
    assert proposal.landmarks.left.nipple is None
    assert "left nipple" in proposal.notes[0]


def test_a_mole_on_the_midline_is_no_scale_mark(drawn):
    image = repainted(drawn.landmarks, ink=None)
    cv2.circle(image, (600, 640), 6, (125, 85, 62), cv2.FILLED)
    assert propose(image).landmarks.mark is None


def test_a_notch_that_does_not_show_is_pointed_out(drawn):
    proposal = propose(repainted(drawn.landmarks, hollow=0))
    assert "notch" in proposal.notes[0]
    assert np.hypot(*np.subtract(proposal.landmarks.notch, drawn.landmarks.notch)) < 2 * 20


def test_a_chest_with_no_folds_is_unsure(drawn):
    assert not propose(repainted(drawn.landmarks, crease=0, shadow=0, rim=0)).sure


@pytest.mark.parametrize(
    "spoil",
    [np.flipud, np.rot90, lambda image: image[:610], lambda image: image[300:], lambda image: image[:, :700]],
    ids=["upside down", "on its side", "fold cut off", "notch cut off", "one breast"],
)
def test_a_badly_framed_torso_is_unsure(drawn, spoil):
    proposal = propose(spoil(drawn.image))
    assert not proposal.sure
    assert proposal.notes


@pytest.mark.parametrize(
    "make",
    [
        skimage.data.astronaut,
        skimage.data.coffee,
        skimage.data.chelsea,
        lambda: np.full((600, 800, 3), (200, 150, 120), np.uint8),
        lambda: np.random.default_rng(0).integers(0, 256, (600, 800, 3), np.uint8),
        lambda: np.zeros((64, 4000, 3), np.uint8),
        lambda: np.zeros((4000, 64, 3), np.uint8),
    ],
    ids=["portrait", "cup", "cat", "plain skin", "noise", "wide strip", "tall strip"],
)
def test_a_picture_of_something_else_gets_no_landmarks(make):
    proposal = propose(make())
    assert (proposal.landmarks, proposal.sure) == (None, False)


@pytest.mark.parametrize(
    "image", [np.zeros((99, 99), np.uint8), np.zeros((99, 99, 3)), np.zeros((9, 99, 3), np.uint8)]
)
def test_an_array_that_is_no_photograph_is_refused(image):
    with pytest.raises(InputError, match="photograph"):
        propose(image)


def test_a_proposal_survives_json(drawn):
    proposal, adapter = propose(drawn.image), TypeAdapter(Proposal)
    assert adapter.validate_json(adapter.dump_json(proposal)) == proposal
