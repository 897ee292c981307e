"""Files of the drawn torso, and visits made from them."""

import io
from dataclasses import asdict
from functools import cache

import numpy as np
from PIL import Image

from clinic import filing
from clinic.records import Filing, PatientDetails, Upload
from medcore.cosmesis.photo.phantom import example

drawn = cache(example)


def encoded(pixels=None, form="JPEG", **options):
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(drawn().image if pixels is None else pixels)).save(
        buffer, form, **{"quality": 95, **options}
    )
    return buffer.getvalue()


def submit(actor, patient="P-001", *, data=None, landmarks=None, count=1, taken_on=None, **options):
    """Save a visit as the HTTP API would, by default with the landmarks that the torso was drawn from."""
    given = {} if landmarks is False else {"arms-down": asdict(landmarks or drawn().landmarks)}
    options = {"consent": True, "treatment": {"side": "left"}, "landmarks": given, **options}
    uploads = [Upload("front.jpg", data or encoded())] * count
    blank = Filing(patient=PatientDetails(patient), taken_on=taken_on)
    return filing.submit(actor, "cosmesis", uploads, options, blank)[0]
