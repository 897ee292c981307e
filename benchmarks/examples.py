"""Inputs of each kind, made from what the project may ship."""

import io
import json
from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from skimage.data import retina
from sklearn.datasets import load_breast_cancer

from clinic.records import Json, Upload
from medcore.cosmesis.photo import phantom


def fna_table(rows: int = 1) -> Upload:
    """Return masses near the public table's, but none of its own."""
    public = load_breast_cancer()
    random = np.random.default_rng(0)
    values = public.data[np.arange(rows) % len(public.data)] * random.uniform(0.99, 1.01, (rows, 1))
    table = pd.DataFrame(values, columns=public.feature_names)
    return Upload("masses.csv", table.to_csv(index=False, float_format="%.5g").encode())


def fundus_photograph(width: int = 1411, height: int = 1411) -> Upload:
    frame = Image.new("RGB", (width, height))
    frame.paste(Image.fromarray(retina()).resize((height, height)), ((width - height) // 2, 0))
    return Upload("fundus.jpg", _jpeg(frame))


def torso_photograph(megapixels: float | None = None) -> Upload:
    image = Image.fromarray(phantom.example().image)
    if megapixels:
        zoom = (megapixels * 1e6 / (image.width * image.height)) ** 0.5
        image = image.resize((round(image.width * zoom), round(image.height * zoom)))
    return Upload("torso.jpg", _jpeg(image))


@cache
def upload(kind: str) -> Upload:
    return {"fna": fna_table, "fundus": fundus_photograph, "cosmesis": torso_photograph}[kind]()  # type: ignore[operator]


def options(kind: str) -> Json:
    """Return what a submission needs to get a full result for `upload(kind)`."""
    if kind != "cosmesis":
        return {}
    example = phantom.example()
    return {
        "consent": True,
        "scar": 1,
        "colour": 1,
        "treatment": {"side": example.treated},
        "landmarks": {"arms-down": asdict(example.landmarks)},
    }


def request(kind: str, file: Upload | None = None, **fields: str) -> dict[str, Any]:
    """Return httpx's arguments for `POST /api/v1/cases`."""
    file = file or upload(kind)
    data = {"kind": kind, "patient": "P-001", "options": json.dumps(options(kind)), **fields}
    return {"data": data, "files": [("files", (file.name, file.data))]}


def _jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=92)
    return buffer.getvalue()
