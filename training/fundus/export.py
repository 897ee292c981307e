"""Write a fitted network as ONNX."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from medcore.fundus.inputs import INPUT_PX
from training.fundus.models import Segmenter


class _FromPixels(nn.Module):
    def __init__(self, model: Segmenter) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        return self.model(images.permute(0, 3, 1, 2).float())


def _store_in_half_precision(graph: onnx.GraphProto) -> None:
    """Halve the file. onnxruntime folds the casts away as it loads, and computes in float32."""
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and np.prod(tensor.dims) > 1024:
            name = tensor.name
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype("f2"), f"{name}.half")
            )
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))


def export(stage: str, checkpoint: Path, folder: Path) -> None:
    """Write `folder/STAGE.onnx`, which takes one (1, INPUT_PX, INPUT_PX, 3) uint8 picture."""
    model = Segmenter(stage, pretrained=False)
    model.load_state_dict(torch.load(checkpoint))
    example = torch.zeros(1, INPUT_PX, INPUT_PX, 3, dtype=torch.uint8)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stage}.onnx"
    names = {"input_names": ["images"], "output_names": ["maps", "labels"]}
    # The tracing exporter leaves no source paths in the file.
    torch.onnx.export(_FromPixels(model).eval(), (example,), path, opset_version=17, dynamo=False, **names)
    exported = onnx.load(path)
    _store_in_half_precision(exported.graph)
    onnx.save(exported, path)
