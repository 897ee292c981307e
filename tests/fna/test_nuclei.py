import numpy as np
import pytest
import shapely
from scipy.ndimage import gaussian_filter
from skimage.draw import disk

from medcore.errors import InputError
from medcore.fna.example import example_smear
from medcore.fna.features import CHARACTERISTICS
from medcore.fna.nuclei import check_apart, measure_nucleus, summarise, table_row
from medcore.fna.outlining import outline_nucleus
from medcore.fna.table import read_masses

PLAIN = np.full((400, 400, 3), 120, np.uint8)
ANGLES = np.linspace(0, 2 * np.pi, 1024, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def measured(points, image=PLAIN):
    return dict(zip(CHARACTERISTICS, measure_nucleus(image, np.add(points, 200)), strict=True))


def overlap(a, b):
    a, b = shapely.Polygon(a), shapely.Polygon(b)
    return a.intersection(b).area / a.union(b).area


def stained(*discs):
    image = np.full((700, 700), 230.0)
    for x, y, radius in discs:
        image[disk((y - 0.5, x - 0.5), radius, shape=image.shape)] = 80
    noisy = gaussian_filter(image, 1) + np.random.default_rng(0).normal(0, 6, image.shape)
    return np.dstack([noisy.clip(0, 255)] * 3).astype(np.uint8)


def test_a_circle():
    expected = dict.fromkeys(CHARACTERISTICS, 0) | {
        "radius": 40,
        "perimeter": 80 * np.pi,
        "area": 1600 * np.pi,
    }
    # A ruler of k of the 32 steps measures 64 r sin(kπ/32) / k.
    expected["fractal dimension"] = np.log(4 * np.sin(np.pi / 32) / np.sin(np.pi / 8)) / np.log(4 * 0.9808)
    assert measured(40 * CIRCLE) == pytest.approx(expected, rel=1e-3, abs=1e-4)


def test_a_rectangle_and_an_ellipse_are_symmetric_and_convex():
    rectangle, ellipse = measured([(-40, -20), (40, -20), (40, 20), (-40, 20)]), measured(CIRCLE * (60, 30))
    assert (rectangle["area"], rectangle["perimeter"]) == (3200, 240)
    assert rectangle["compactness"] == pytest.approx(4.5 / np.pi - 1)
    assert ellipse["perimeter"] == pytest.approx(290.65, abs=0.01)
    for shape in (rectangle, ellipse):
        assert [shape[name] for name in ("symmetry", "concavity", "concave points")] == pytest.approx(
            [0] * 3, abs=1e-3
        )


def test_a_notch_is_concave():
    notched = measured([(0, 0), (80, 0), (80, 80), (50, 80), (50, 60), (30, 60), (30, 80), (0, 80)])
    assert notched["concavity"] == pytest.approx(400 / 6000)
    assert notched["concave points"] == pytest.approx(60 / 360, abs=1 / 32)


def test_a_zigzag_has_its_known_smoothness():
    radii = 50 + 2 * (-1) ** np.arange(32)
    zigzag = measured(radii[:, None] * CIRCLE[::32])
    assert zigzag["smoothness"] == pytest.approx(32 * 4 / zigzag["perimeter"])
    assert zigzag["fractal dimension"] > 3 * measured(50 * CIRCLE)["fractal dimension"]


def test_a_flat_triangle_is_asymmetric_about_its_long_axis():
    # The axis is a third of the way up, through the centroid.
    heights = 1 - np.abs(np.linspace(-1, 1, 18)[1:-1])
    above, below = (heights - 1 / 3).clip(0), heights.clip(max=1 / 3)
    expected = np.abs(above - below).sum() / heights.sum()
    assert measured([(-90, 0), (90, 0), (0, 30)])["symmetry"] == pytest.approx(expected)


def test_texture_is_the_sd_of_the_grey_levels_inside():
    image = np.zeros_like(PLAIN)
    image[150:250, 150:200], image[150:250, 200:250] = 100, 140
    assert measured(40 * CIRCLE, image)["texture"] == pytest.approx(20, abs=0.01)


def test_turning_changes_nothing_and_magnifying_changes_only_sizes():
    outline = example_smear()[1][0] - 100
    turned = 2 * outline @ np.array([[0.6, 0.8], [-0.8, 0.6]])
    powers = {"radius": 2, "perimeter": 2, "area": 4}
    expected = {name: value * powers.get(name, 1) for name, value in measured(outline).items()}
    assert measured(turned) == pytest.approx(expected, abs=1e-9)


def test_the_summary_is_mean_standard_error_and_mean_of_the_three_largest():
    nuclei = [np.full(10, float(n)) for n in range(10, 0, -1)]
    assert summarise(nuclei)[::10] == pytest.approx([5.5, np.sqrt(11 / 12), 9])
    with pytest.raises(InputError, match="at least 10"):
        summarise(nuclei[1:])


@pytest.mark.parametrize(
    ("outline", "cause"),
    [
        ([(0, 0), (50, 50), (50, 0), (0, 50)], "crosses itself"),
        (CIRCLE, "under 30"),
        (300 * CIRCLE, "leaves the image"),
    ],
)
def test_an_outline_that_cannot_be_measured_is_refused(outline, cause):
    with pytest.raises(InputError, match=cause):
        measured(outline)


def test_spindle_shaped_nuclei_still_give_a_sound_row():
    nuclei = [measure_nucleus(example_smear()[0], CIRCLE * (100 + n, 15) + 200) for n in range(10)]
    assert read_masses(table_row(nuclei)).faults == [""]


def test_a_nucleus_is_not_counted_twice():
    with pytest.raises(InputError, match="already outlined"):
        check_apart(20 * CIRCLE, [20 * CIRCLE + 100, 22 * CIRCLE])


def test_clicks_on_a_smear_give_a_sound_row_marked_with_its_origin():
    image, truth = example_smear(seed=1)
    outlines = [outline_nucleus(image, *(each.mean(axis=0) + 6)) for each in truth]
    assert min(map(overlap, outlines, truth)) > 0.92
    row = read_masses(table_row([measure_nucleus(image, each) for each in outlines]))
    assert (row.faults, row.from_micrograph.tolist()) == ([""], [True])
    assert row.features[0, 3] == pytest.approx(
        np.mean([shapely.Polygon(each).area for each in truth]), rel=0.04
    )


@pytest.mark.parametrize("radius", [8, 30, 70, 180])
def test_nuclei_of_any_size_are_outlined(radius):
    outline = outline_nucleus(stained((350, 350, radius)), 350 + radius / 3, 350)
    assert overlap(outline, radius * CIRCLE + 350) > 0.88


def test_touching_nuclei_are_parted():
    outline = outline_nucleus(stained((350, 350, 20), (386, 350, 20)), 345, 350)
    assert overlap(outline, 20 * CIRCLE + 350) > 0.88


@pytest.mark.parametrize("click", [(600, 600), (372, 372), (5, 100)])
def test_background_and_cut_off_nuclei_are_refused(click):
    with pytest.raises(InputError, match="No whole nucleus"):
        outline_nucleus(stained((350, 350, 20), (0, 100, 25)), *click)
