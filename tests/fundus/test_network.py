import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from skimage import data

from medcore.errors import InputError
from medcore.fundus import analyse, quality
from medcore.fundus.inputs import INPUT_PX, Square, blacken_border, find_field, window
from medcore.fundus.result import Eye
from training.fundus import alterations
from training.fundus.alterations import HARMLESS, SPOILING, TESTING

RETINA_DISC = (225, 640)  # pixels, read off the picture


@pytest.fixture(scope="module")
def retina():
    return data.retina()


@pytest.fixture(scope="module")
def clean(retina):
    return analyse(retina)


@pytest.fixture(scope="module")
def disc(clean):
    return Square.around(np.array(clean.disc))


def test_the_example_is_a_left_eye_with_its_disc_found(clean, disc):
    assert clean.eye is Eye.OS
    assert np.hypot(disc.x - RETINA_DISC[0], disc.y - RETINA_DISC[1]) < 0.2 * disc.side
    assert clean.vcdr_interval[0] < clean.vcdr < clean.vcdr_interval[1]


def test_a_mirrored_photograph_is_the_other_eye(retina):
    assert analyse(retina[:, ::-1]).eye is Eye.OD


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_leaves_the_cdr(retina, clean, disc, name):
    assert analyse(HARMLESS[name](retina, disc)).vcdr == pytest.approx(clean.vcdr, abs=0.02)


@pytest.mark.parametrize("name", TESTING)
def test_a_hard_photograph_keeps_its_disc_and_nearly_its_cdr(retina, clean, disc, name):
    result = analyse(TESTING[name](retina, disc))
    assert Square.around(np.array(result.disc)).side == pytest.approx(disc.side, rel=0.1)
    assert result.vcdr == pytest.approx(clean.vcdr, abs=0.06)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("blurred", quality.BLURRED),
        ("dark", quality.TOO_DARK),
        ("small", quality.TOO_SMALL),
        ("disc cut off", quality.CUT_OFF),
        ("no disc", quality.NO_DISC),
        ("greyscale", quality.GREYSCALE),
    ],
)
@pytest.mark.parametrize("method", ["network", "superpixel"])
def test_a_spoiled_photograph_gets_its_reason_and_no_number(retina, disc, name, reason, method):
    result = analyse(SPOILING[name](retina, disc), method)
    assert (result.reason, result.vcdr, result.disc) == (reason, None, ())


def test_a_red_free_photograph_shown_in_green_is_refused(retina):
    assert analyse(retina * np.uint8([0, 1, 0])).reason == quality.GREYSCALE


def drawn_disc():
    picture = np.zeros((800, 800, 3), np.uint8)
    for centre, radius, colour in (
        (400, 390, (190, 80, 40)),
        (550, 55, (240, 160, 80)),
        (550, 25, (255, 230, 160)),
    ):
        cv2.circle(picture, (centre, 400), radius, colour, -1)
    return cv2.GaussianBlur(picture, (0, 0), 2)


OTHER_PICTURES = {
    "cat": data.chelsea,
    "coffee": data.coffee,
    "rocket": data.rocket,
    "noise": lambda: np.random.default_rng(0).integers(256, size=(600, 800, 3), dtype=np.uint8),
    "orange": lambda: np.full((600, 800, 3), (200, 90, 40), np.uint8),
    "white": lambda: np.full((600, 800, 3), 255, np.uint8),
    "black": lambda: np.zeros((600, 800, 3), np.uint8),
    "drawn disc": drawn_disc,
    "one pixel": lambda: np.full((1, 1, 3), 200, np.uint8),
    "strip": lambda: np.full((70, 30_000, 3), (200, 90, 40), np.uint8),
}


@pytest.mark.parametrize("name", OTHER_PICTURES)
def test_other_pictures_get_no_number(name):
    assert not analyse(OTHER_PICTURES[name]()).graded


def test_outlines_of_a_reduced_copy_are_in_the_full_photographs_pixels(retina, disc):
    result = analyse(alterations.resized(retina, 0.5), size=retina.shape[1::-1])
    assert Square.around(np.array(result.disc)) == pytest.approx(disc, abs=3)


@pytest.mark.parametrize(
    "image", [np.zeros((99, 99), np.uint8), np.zeros((99, 99, 3)), np.zeros((0, 9, 3), "u1")]
)
def test_other_arrays_are_refused(image):
    with pytest.raises(InputError, match="uint8 RGB"):
        analyse(image)


def test_an_unknown_method_is_refused(retina):
    with pytest.raises(InputError, match="network or superpixel"):
        analyse(retina, "clinician")


@pytest.mark.parametrize("side", [90, 250, 700, 1500])
def test_a_window_maps_back_to_the_photograph(side):
    picture = np.zeros((900, 1000, 3), np.uint8)
    picture[380:420, 490:530] = 255
    square = Square(503.3, 391.7, side)
    seen = window(picture, square)[..., 0].astype(float)
    centre = ((np.indices((INPUT_PX, INPUT_PX)) + 0.5) * seen).sum(axis=(1, 2))[::-1] / seen.sum()
    assert square.to_photograph(centre) == pytest.approx((510, 400), abs=0.002 * side)


def test_white_corners_leave_the_field_where_it_was(retina):
    on_paper = np.where(retina[..., :1] < 12, np.uint8(255), retina)
    assert find_field(blacken_border(on_paper)) == pytest.approx(find_field(retina), abs=12)


def test_the_runtime_keeps_no_telemetry(tmp_path):
    """With telemetry on, onnxruntime leaves a device id and a queue of events in the user's cache."""
    script = "from skimage.data import retina; from medcore.fundus import analyse; analyse(retina())"
    # It also turns itself off on a CI server, so nothing of this environment is passed on.
    plain = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=plain, check=True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
