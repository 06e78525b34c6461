"""The LSTM in PyTorch, for training. Needs the `train` extra."""

from collections.abc import Sequence

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

EMBEDDING_SIZE, LSTM_SIZE, FEED_FORWARD_SIZE = 256, 640, 1024
LSTM_GAIN, OUTPUT_GAIN = 4, 1 / 8  # Equalize the scales of the layers' outputs.
DROPOUT = 0.05
PRETRAINED_MODEL = "distilbert/distilgpt2"


class Network(nn.Module):  # type: ignore[misc]
    """One LSTM layer and one feed-forward block, with tied input and output embeddings."""

    def __init__(self, pretrained: Tensor, frequencies: Tensor, domain_count: int) -> None:
        super().__init__()
        # An embedding is a learned projection of the pretrained one plus a residual, which helps rare words.
        self.pretrained = pretrained.bfloat16()
        principal_axes = torch.linalg.eigh(pretrained.T @ pretrained).eigenvectors[:, -EMBEDDING_SIZE:]
        self.projection = nn.Parameter(principal_axes / (pretrained @ principal_axes).std())
        self.residuals = nn.Parameter(torch.zeros(len(pretrained), EMBEDDING_SIZE))
        self.frequencies = frequencies
        self.bias = nn.Parameter(frequencies.log())
        # A domain embedding per source. Domain 0, casual chat, is the zero vector and is used for inference.
        self.domains = nn.Embedding(domain_count, EMBEDDING_SIZE, padding_idx=0)
        nn.init.zeros_(self.domains.weight)
        self.lstm = nn.LSTM(EMBEDDING_SIZE, LSTM_SIZE)
        self.merge = nn.Linear(LSTM_SIZE + EMBEDDING_SIZE, EMBEDDING_SIZE, bias=False)
        self.expand = nn.Linear(EMBEDDING_SIZE, FEED_FORWARD_SIZE, bias=False)
        self.shrink = nn.Linear(FEED_FORWARD_SIZE, EMBEDDING_SIZE, bias=False)
        nn.init.zeros_(self.shrink.weight)
        self.gain = nn.Parameter(torch.full((EMBEDDING_SIZE,), 0.5))

    def embed_tokens(self, ids: Tensor) -> Tensor:
        """Return the embedding of each id."""
        return (
            self.pretrained[ids] @ self.projection.bfloat16() + self.residuals.index_select(0, ids).bfloat16()
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (time, batch, size) embeddings to states whose products with embeddings are logits."""
        lstm_outputs, _ = self.lstm(inputs)
        lstm_outputs = functional.dropout(lstm_outputs, DROPOUT, self.training)
        state = self.merge(torch.cat([lstm_outputs * LSTM_GAIN, inputs], dim=-1))
        state = state + self.shrink(functional.relu(self.expand(_normalize_layer(state))))
        return _normalize_layer(state) * (self.gain * OUTPUT_GAIN).to(state.dtype)


def _normalize_layer(vectors: Tensor) -> Tensor:
    return functional.layer_norm(vectors, (EMBEDDING_SIZE,))


def load_pretrained_embeddings(spellings: Sequence[str]) -> Tensor:
    """Return the mean of each word's DistilGPT2 subword embeddings, centered and L2-normalized."""
    tokenizer = Tokenizer.from_file(hf_hub_download(PRETRAINED_MODEL, "tokenizer.json"))
    with safe_open(hf_hub_download(PRETRAINED_MODEL, "model.safetensors"), "pt") as file:
        subword_embeddings = file.get_tensor("transformer.wte.weight")
    vectors = torch.stack(
        [subword_embeddings[tokenizer.encode(f" {word}").ids].mean(0) for word in spellings]
    )
    return functional.normalize(vectors - vectors.mean(0))
