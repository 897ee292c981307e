"""The MedCore library: arrays and tables in, frozen dataclasses out."""

import os

# onnxruntime reports its use to Microsoft unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
