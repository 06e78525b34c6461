"""Exports the network as an int8 ONNX graph that encodes a batch of windows without padding.

The windows are concatenated along the token axis, and only attention is computed per window. Activation
scales are fixed at export, so a window's output does not depend on the rest of its batch.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from models.sentiment.training.network import SentimentNetwork
from nlp.sentiment.tokens import WINDOW_TOKENS

MAX_WEIGHT = 63  # 7 bits: full 8-bit products overflow on processors without VNNI.
RANGE_QUANTILE = 0.98  # Of the calibration windows' extreme activations; larger values saturate.
_CONTRIB_DOMAIN = "com.microsoft"
_CONTRIB_OPERATORS = {"BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention"}

type _Ranges = dict[nn.Module, tuple[float, float]]


class _GraphBuilder:
    """Collects nodes and initializers, and names their values."""

    def __init__(self, input_ranges: _Ranges) -> None:
        self.nodes: list[Any] = []
        self.initializers: list[Any] = []
        self._input_ranges = input_ranges

    def add_node(self, operator: str, *inputs: str | Tensor, output: str = "", **attributes: Any) -> str:
        output = output or f"value{len(self.nodes)}"
        names = [value if isinstance(value, str) else self._add_initializer(value) for value in inputs]
        domain = _CONTRIB_DOMAIN if operator in _CONTRIB_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def add_linear(self, value: str, *layers: nn.Linear, include_bias: bool = True) -> str:
        """Apply `layers`, which share their input, as one product with per-column weight scales."""
        low, high = self._input_ranges[layers[0]]
        scale = torch.tensor((high - low) / 255)
        zero_point = (-low / scale).round().to(torch.uint8)
        weight = torch.cat([layer.weight for layer in layers]).T
        weight_scales = weight.abs().amax(0) / MAX_WEIGHT
        return self.add_node(
            "MatMulIntegerToFloat",
            self.add_node("QuantizeLinear", value, scale, zero_point),
            (weight / weight_scales).round().to(torch.int8),
            scale,
            weight_scales,
            zero_point,
            "",
            torch.cat([layer.bias for layer in layers]) if include_bias else "",
        )

    def add_layer_norm(self, norm: nn.LayerNorm, value: str, residual: str) -> str:
        total = self.add_node("Add", value, residual)
        return self.add_node("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)

    def _add_initializer(self, value: Tensor) -> str:
        name = f"constant{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(value.detach().contiguous().numpy(), name))
        return name


def export_network(network: SentimentNetwork, calibration_windows: Sequence[Tensor], path: Path) -> None:
    """Write the graph to `path`, with activation ranges measured on the token ids `calibration_windows`.

    Inputs: the concatenated token `ids`, their `positions` within their windows, and the windows' `lengths`.
    Outputs: each token's vector, and the logarithm of its unnormalized pooling weight.
    """
    graph = _GraphBuilder(_measure_input_ranges(network, calibration_windows))
    graph.add_node("Equal", graph.add_node("Size", "lengths"), torch.tensor(1), output="is_single_window")
    hidden = graph.add_node("Unsqueeze", _add_embeddings(graph, network), torch.tensor([0]))
    for layer in network.encoder.encoder.layer:
        hidden = _add_transformer_layer(graph, layer, hidden)
    graph.add_node("Squeeze", hidden, torch.tensor([0]), output="vectors")
    terms = graph.add_node("Mul", "vectors", network.pooling.weight[0])
    graph.add_node("ReduceSum", terms, torch.tensor([1]), keepdims=0, output="log_weights")

    declare = helper.make_tensor_value_info
    inputs = [
        declare("ids", TensorProto.INT64, ["tokens"]),
        declare("positions", TensorProto.INT64, ["tokens"]),
        declare("lengths", TensorProto.INT64, ["windows"]),
    ]
    outputs = [
        declare("vectors", TensorProto.FLOAT, ["tokens", network.pooling.in_features]),
        declare("log_weights", TensorProto.FLOAT, ["tokens"]),
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "sentiment", inputs, outputs, graph.initializers),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB_DOMAIN, 1)],
        ir_version=10,
    )
    onnx.save(model, path)


def _measure_input_ranges(network: SentimentNetwork, windows: Sequence[Tensor]) -> _Ranges:
    extremes: defaultdict[nn.Module, list[Tensor]] = defaultdict(list)

    def record_extremes(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        extremes[layer].append(torch.stack([-inputs[0].min(), inputs[0].max()]))

    layers = [module for module in network.encoder.modules() if isinstance(module, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(record_extremes) for layer in layers]
    with torch.no_grad():
        for window in windows:
            network(window, torch.ones_like(window, dtype=torch.bool))
    for hook in hooks:
        hook.remove()
    limits = {layer: torch.stack(values).quantile(RANGE_QUANTILE, 0) for layer, values in extremes.items()}
    return {layer: (-float(limit[0]), float(limit[1])) for layer, limit in limits.items()}


def _add_embeddings(graph: _GraphBuilder, network: SentimentNetwork) -> str:
    table = network.embed_tokens(torch.arange(len(network.token_features)))
    row_scales = table.abs().amax(1, keepdim=True) / 127
    rows = graph.add_node("Gather", (table / row_scales).round().to(torch.int8), "ids")
    words = graph.add_node(
        "Mul", graph.add_node("Cast", rows, to=TensorProto.FLOAT), graph.add_node("Gather", row_scales, "ids")
    )
    base = network.encoder.embeddings
    positions = base.position_embeddings.weight[: WINDOW_TOKENS + 2] + base.token_type_embeddings.weight[0]
    return graph.add_layer_norm(base.LayerNorm, words, graph.add_node("Gather", positions, "positions"))


def _add_transformer_layer(graph: _GraphBuilder, layer: Any, hidden: str) -> str:
    attention, attention_output = layer.attention.self, layer.attention.output
    projections = graph.add_linear(hidden, attention.query, attention.key, attention.value)
    context = _add_attention(graph, projections, attention.num_attention_heads)
    hidden = graph.add_layer_norm(
        attention_output.LayerNorm, graph.add_linear(context, attention_output.dense), hidden
    )
    expansion = layer.intermediate.dense
    activations = graph.add_node(
        "BiasGelu", graph.add_linear(hidden, expansion, include_bias=False), expansion.bias
    )
    return graph.add_layer_norm(
        layer.output.LayerNorm, graph.add_linear(activations, layer.output.dense), hidden
    )


def _add_attention(graph: _GraphBuilder, projections: str, head_count: int) -> str:
    """Apply attention to each window. A single window bypasses the loop, which costs 0.1 ms per layer."""

    def build_subgraph(nodes: list[Any], *input_names: str) -> Any:
        inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in input_names]
        output = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
        return helper.make_graph(nodes, "attention", inputs, [output])

    def build_attention_nodes(window: str) -> list[Any]:
        parts = ["query", "key", "value"]
        return [
            helper.make_node("Split", [window], parts, axis=2),
            helper.make_node(
                "MultiHeadAttention", parts, ["context"], domain=_CONTRIB_DOMAIN, num_heads=head_count
            ),
        ]

    loop_body = build_subgraph(build_attention_nodes("window"), "window")
    loop_nodes = [
        helper.make_node("SplitToSequence", [projections, "lengths"], ["windows"], axis=1),
        helper.make_node("SequenceMap", ["windows"], ["contexts"], body=loop_body),
        helper.make_node("ConcatFromSequence", ["contexts"], ["concatenated"], axis=1),
    ]
    return graph.add_node(
        "If",
        "is_single_window",
        then_branch=build_subgraph(build_attention_nodes(projections)),
        else_branch=build_subgraph(loop_nodes),
    )
