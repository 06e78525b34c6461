"""Writes the trained network as an int8 ONNX graph. Needs the `train` extra."""

from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor

from models.next.network import EMBEDDING_SIZE, LSTM_GAIN, LSTM_SIZE, OUTPUT_GAIN, Network

# Seven bits: with eight, processors without VNNI saturate and give different results.
MAX_QUANTIZED_WEIGHT = 63

# `Network.forward` at the last token, then the softmax. Input and output embeddings are tied.
_GRAPH = """
<ir_version: 9, opset_import: ["" : 17]>
next_word (int64[tokens] ids) => (float[{size}] probabilities)
<int64[3] by_time = {{-1, 1, {width}}}, int64[2] row = {{1, -1}}, int64[1] flat = {{-1}}, int64 last = {{-1}}>
{{
    columns = Gather<axis = 1>(words, ids)
    column_scales = Gather(scales, ids)
    unscaled = Cast<to = 1>(columns)
    scaled = Mul(unscaled, column_scales)
    vectors = Transpose(scaled)
    inputs = Reshape(vectors, by_time)

    memories, memory = LSTM<hidden_size = {memory}>(inputs, input_gates, memory_gates, gate_bias)
    last_memory = Reshape(memory, row)
    last_input = Gather(inputs, last)
    both = Concat<axis = 1>(last_memory, last_input)
    merged = MatMul(both, merge)

    normalized = LayerNormalization(merged, ones)
    expanded = MatMul(normalized, expand)
    active = Relu(expanded)
    change = MatMul(active, shrink)
    changed = Add(merged, change)
    state = LayerNormalization(changed, gain)

    rounded, scale, zero = DynamicQuantizeLinear(state)
    integer_products = MatMulInteger(rounded, words, zero)
    products = Cast<to = 1>(integer_products)
    product_scales = Mul(scale, scales)
    unbiased = Mul(products, product_scales)
    logit_row = Add(unbiased, bias)
    logits = Reshape(logit_row, flat)
    probabilities = Softmax(logits)
}}
"""


@torch.no_grad()  # type: ignore[untyped-decorator]
def export_network(network: Network, path: Path) -> None:
    """Quantize `network` and write it to `path`."""
    size, lstm = len(network.bias), network.lstm
    vectors = network.embed_tokens(torch.arange(size)).float()
    scales = vectors.abs().amax(dim=1) / MAX_QUANTIZED_WEIGHT
    merge_gains = torch.tensor([LSTM_GAIN] * LSTM_SIZE + [1] * EMBEDDING_SIZE)
    tensors = {
        "words": (vectors.T / scales).round().to(torch.int8),
        "scales": scales,
        "bias": network.bias,
        "input_gates": _reorder_gates(lstm.weight_ih_l0),
        "memory_gates": _reorder_gates(lstm.weight_hh_l0),
        "gate_bias": torch.cat([_reorder_gates(lstm.bias_ih_l0), _reorder_gates(lstm.bias_hh_l0)], dim=1),
        "merge": (network.merge.weight * merge_gains).T,
        "expand": network.expand.weight.T,
        "shrink": network.shrink.weight.T,
        "ones": torch.ones(EMBEDDING_SIZE),
        "gain": network.gain * OUTPUT_GAIN,
    }
    model = onnx.parser.parse_model(_GRAPH.format(size=size, width=EMBEDDING_SIZE, memory=LSTM_SIZE))
    for name, tensor in tensors.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(tensor.detach().numpy(), name))
    quantize_dynamic(model, path, ["LSTM", "MatMul"], per_channel=True, reduce_range=True)


def _reorder_gates(weights: Tensor) -> Tensor:
    """Convert from PyTorch's gate order (input, forget, cell, output) to ONNX's."""
    gates = weights.chunk(4)
    return torch.cat([gates[index] for index in (0, 3, 1, 2)])[None]
