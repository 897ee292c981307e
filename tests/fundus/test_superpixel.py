import csv

import cv2
import numpy as np
import pytest

from medcore.fundus.geometry import draw_mask
from medcore.fundus.result import EyeResult, Method
from medcore.fundus.stages import stage_pictures
from medcore.fundus.superpixel import locate_disc, segment
from medcore.fundus.superpixel.ellipse import deform, fit_ellipse
from medcore.fundus.superpixel.features import (
    Window,
    centre_surround,
    cup_features,
    disc_features,
    histograms,
    neighbours,
    superpixels,
)
from medcore.intake.image import read_image_file
from tests.fundus.files import LEFT_EYE, NOT_AN_EYE
from tests.fundus.shapes import ellipse

DISC = (160, 455)  # in LEFT_EYE
CROP = Window(*DISC, 240, 240).crop(LEFT_EYE)


def test_features_have_the_papers_dimensions():
    labels = superpixels(CROP)
    count = labels.max() + 1
    assert 150 < count < 250
    assert disc_features(CROP, labels).shape == (count, 1280 + 180)
    assert cup_features(CROP, labels).shape == (count, 1024 + 120 + 1)
    np.testing.assert_allclose(histograms(CROP, labels).reshape(count, 5, 256).sum(axis=2), 1, rtol=1e-5)


def test_neighbours_are_left_right_above_and_below():
    grid = np.kron(np.arange(9).reshape(3, 3), np.ones((10, 10), int))
    assert neighbours(grid)[:, 4].tolist() == [3, 5, 1, 7]
    assert neighbours(grid)[:, 0].tolist() == [0, 1, 0, 3]


def test_centre_surround_answers_to_blobs_alone():
    flat, labels = np.full_like(CROP, 90), np.kron(np.arange(64).reshape(8, 8), np.ones((16, 16), int))
    blob = cv2.circle(flat.copy(), (216, 216), 20, (200, 200, 200), cv2.FILLED)
    assert np.abs(centre_surround(flat, labels)).max() < 1e-5
    assert centre_surround(blob, labels)[:, 0].argmax() == labels[72, 72]


def test_the_crop_ignores_exposure():
    assert np.abs(Window(*DISC, 240, 240).crop(LEFT_EYE // 2).astype(int) - CROP).mean() < 2


def test_an_ellipse_is_recovered():
    assert np.ptp(fit_ellipse(ellipse(80, 120)[::5]), axis=0) == pytest.approx((80, 120), abs=0.2)


def test_deformation_moves_onto_the_edge():
    picture = cv2.circle(np.full((300, 400, 3), 90, np.uint8), (200, 150), 50, (200, 150, 90), cv2.FILLED)
    assert np.ptp(deform(picture, ellipse(88, 112)), axis=0) == pytest.approx((101, 101), abs=2)


def test_the_localiser_passes_over_a_brighter_flare():
    flared = cv2.circle(LEFT_EYE.copy(), (800, 600), 70, (255, 250, 220), cv2.FILLED)
    for picture in (LEFT_EYE, flared):
        assert locate_disc(picture)[:2] == pytest.approx(DISC, abs=30)


def test_each_stage_has_a_picture():
    captions = [caption for caption, _ in stage_pictures(LEFT_EYE, Method.SUPERPIXEL)]
    assert captions[:4] == ["Disc: crop", "Disc: superpixels", "Disc: decision map", "Disc: ellipse"]
    assert len(captions) == 8
    assert stage_pictures(NOT_AN_EYE, Method.SUPERPIXEL) == []


def test_the_whole_paper_meets_its_targets_on_drishti(shared):
    folder, scores = shared / "data/fundus/drishti_gs", []
    with (folder / "labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "test"]
    for row in rows:
        photo = read_image_file(folder / "images" / row["image"], min_side=800)
        stages = segment(photo.pixels, locate_disc(photo.pixels))
        scale = np.divide(photo.size, photo.pixels.shape[1::-1])
        result = EyeResult.from_outlines(
            photo.size, Method.SUPERPIXEL, stages.disc * scale, stages.cup * scale
        )
        found = draw_mask(result.size, result.disc, result.cup)
        truth = cv2.imread(str(folder / "masks" / row["image"].replace(".jpg", ".png")), cv2.IMREAD_GRAYSCALE)
        dice = [
            2 * (a & b).sum() / (a.sum() + b.sum()) for a, b in ((found >= n, truth >= n) for n in (1, 2))
        ]
        scores.append([*dice, abs(result.vcdr - float(row["vcdr"]))])
    disc, cup, error = np.mean(scores, axis=0)
    assert disc >= 0.92
    assert cup >= 0.80
    assert error <= 0.12
