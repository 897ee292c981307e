"""Fit the shape prior of the landmark detector: `python -m training.cosmesis_prior`."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from medcore.cosmesis.landmarks import MARK_CM, contour_curve, resample_contour
from medcore.cosmesis.photo import shape
from medcore.cosmesis.photo.pixels import Floats
from training.data import shared_data

TEMPLATES = 32
TEMPLATE_TILT_DEGREES = 3.0  # standard deviation
HELD_OUT_EVERY = 2  # every second patient is kept from the prior, and from tuning, to report on


def annotations(data: Path, held_out: bool) -> Floats:
    """Return the fitting or the held-out patients' shapes, (patients, annotators, points, 2), in centimetres.

    The notch is at the origin. A patient's scale is the annotators' median, since some misplaced the mark.
    """
    table = pd.read_csv(data / "cosmesis" / "landmarks.csv", index_col="id").sort_index()
    patients = table.index.str.split("-").str[0].nunique()
    points = table.drop(columns="mark_cm").to_numpy().reshape(patients, len(table) // patients, -1, 2)
    points = points - points[:, :, :1]
    cm_per_px = MARK_CM / np.median(points[:, :, 1, 1], axis=1)
    shapes = np.delete(points, 1, axis=2) * cm_per_px[:, None, None, None]
    return shapes[(np.arange(patients) % HELD_OUT_EVERY == 1) == held_out]


def main() -> None:
    shapes = np.concatenate(annotations(shared_data(), held_out=False))
    for points in shapes:
        for contour in shape.CONTOURS:
            points[contour] = resample_contour(contour_curve(points[contour]))
    mirrored = shapes[:, np.r_[shape.NOTCH, shape.NIPPLES[::-1], shape.CONTOURS[::-1].ravel()]] * (-1, 1)
    shapes = np.concatenate([shapes, mirrored])
    shapes -= shapes[:, shape.CONTOURS].mean(axis=(1, 2))[:, None]
    shapes = np.array([points / shape.px_per_mm(points[shape.CONTOURS]) for points in shapes])
    flat = shapes.reshape(len(shapes), -1)
    mean, covariance = flat.mean(axis=0), np.cov(flat.T)

    # Templates summarise draws from the fitted distribution, so none of them is a patient's own outline.
    rng = np.random.default_rng(0)
    draws = rng.multivariate_normal(mean, covariance, 5000).reshape(5000, -1, 2)
    right = (draws[:, shape.CONTOURS[0]] - draws[:, shape.CONTOURS[:, -1]].mean(axis=1, keepdims=True)) @ (
        1,
        1j,
    )
    right *= np.exp(1j * np.radians(rng.normal(0, TEMPLATE_TILT_DEGREES, (len(right), 1))))
    centres = KMeans(TEMPLATES, random_state=0).fit(right.view(float)).cluster_centers_

    shape.PRIOR_FILE.parent.mkdir(exist_ok=True)
    np.savez(shape.PRIOR_FILE, mean=mean, covariance=covariance, templates=centres.reshape(TEMPLATES, -1, 2))


if __name__ == "__main__":
    main()
