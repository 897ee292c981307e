"""Where the reference data live."""

import os
from pathlib import Path


def shared_data() -> Path:
    """Return the `data` folder under MEDCORE_SHARED (by default `../shared`)."""
    folder = Path(os.environ.get("MEDCORE_SHARED", Path(__file__).parents[2] / "shared")) / "data"
    if not folder.is_dir():
        raise SystemExit(f"No reference data in {folder}: set MEDCORE_SHARED.")
    return folder
