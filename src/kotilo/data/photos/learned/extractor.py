"""Run the network on ONNX Runtime.

The graph is built here from the arrays, so that a model file need hold none.
"""

import os
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from kotilo.data.photos.learned.network import (
    BLOCKS,
    CHANNEL_MEANS,
    CHANNEL_SDS,
    GRID,
    HEADS,
    PATCH,
    Network,
)

FUSED = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""


class Extractor:
    """Turns a view into features. Threads may share one."""

    def __init__(self, network: Network) -> None:
        # By default it reports its use to Microsoft, from the moment it is imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            _Graph(network).serialized(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, view: np.ndarray) -> np.ndarray:
        """Return the class token and the mean patch token of 224 × 224 RGB bytes.

        One view at a time, since all that go in together share their 8-bit scales.
        """
        values = (view / np.float32(255) - CHANNEL_MEANS) / CHANNEL_SDS
        patches = values.reshape(GRID, PATCH, GRID, -1).swapaxes(1, 2)
        inputs = {"patches": patches.reshape(1, GRID * GRID, -1)}
        tokens = self._session.run(None, inputs)[0][0]
        return np.concatenate([tokens[0], tokens[1:].mean(axis=0)])


class _Graph:
    """A vision transformer. Each method adds nodes, and names the value they give."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.nodes: list[Any] = []

    def serialized(self) -> bytes:
        class_token, positions = np.split(self.network["tokens"][None], [1], axis=1)
        arrays = {**self.network, "class": class_token, "positions": positions}
        del arrays["tokens"]
        x = self.node("Add", self.dense("patches", "patches"), "positions")
        x = self.node("Concat", "class", x, axis=1)
        for block in range(BLOCKS):
            x = self.node("Add", x, self.attention(x, block))
            x = self.node("Add", x, self.perceptron(x, block))
        tokens = self.norm(x, "norm")
        shape = 1, GRID * GRID, 3 * PATCH * PATCH
        graph = helper.make_graph(
            self.nodes,
            "dinov2",
            [helper.make_tensor_value_info("patches", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(tokens, TensorProto.FLOAT, None)],
            [numpy_helper.from_array(array, name) for name, array in arrays.items()],
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(FUSED, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        return bytes(model.SerializeToString())

    def attention(self, x: str, block: int) -> str:
        joined = self.dense(self.norm(x, f"{block}.norm1"), f"{block}.attend")
        parts = [f"{block}.{name}" for name in ("query", "key", "value")]
        self.nodes.append(
            helper.make_node("Split", [joined], parts, axis=2, num_outputs=3)
        )
        heads = self.node("MultiHeadAttention", *parts, num_heads=HEADS, domain=FUSED)
        return self.dense(heads, f"{block}.mix")

    def perceptron(self, x: str, block: int) -> str:
        wide = self.dense(self.norm(x, f"{block}.norm2"), f"{block}.widen")
        return self.dense(self.node("Gelu", wide, domain=FUSED), f"{block}.narrow")

    def dense(self, x: str, name: str) -> str:
        weight, scale, bias = f"{name}.weight", f"{name}.scale", f"{name}.bias"
        if scale not in self.network:
            return self.node("Add", self.node("MatMul", x, weight), bias)
        inputs = x, weight, scale, "", bias  # The weights have no zero point.
        return self.node("DynamicQuantizeMatMul", *inputs, domain=FUSED)

    def norm(self, x: str, name: str) -> str:
        inputs = x, f"{name}.weight", f"{name}.bias"
        return self.node("LayerNormalization", *inputs, epsilon=1e-6)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
