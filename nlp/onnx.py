"""ONNX Runtime session settings shared by all models."""

from pathlib import Path

import onnxruntime


def open_onnx_session(graph: Path) -> onnxruntime.InferenceSession:
    """Open a single-threaded session: concurrent requests scale better than intra-op parallelism.

    `graph` is a path because a session created from bytes retains a copy of them.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    disabled = ["SkipLayerNormFusion"]  # The fused operator takes three times as long as its parts.
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=disabled
    )
