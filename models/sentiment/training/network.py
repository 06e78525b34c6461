"""The trainable network: MiniLM with one linear output layer on a weighted mean of its token vectors."""

import torch
from torch import Tensor, nn
from transformers import AutoModel

from models.sentiment.training.vocabulary import Vocabulary

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BASE_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
PADDING_ID = 0
SENTIMENT_COLUMNS, SARCASM_COLUMN, EMOTION_COLUMNS = slice(0, 3), 3, slice(4, None)


class SentimentNetwork(nn.Module):  # type: ignore[misc]  # PyTorch is optional, so mypy does not see its types.
    """Its `output` layer has one column per label, one for sarcasm and one per emotion."""

    def __init__(self, vocabulary: Vocabulary, emotion_count: int) -> None:
        super().__init__()
        # Sampling dropout masks takes a third of a CPU step, so training drops whole tokens instead.
        self.encoder = AutoModel.from_pretrained(
            BASE_MODEL,
            revision=BASE_REVISION,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        base_embeddings = self.encoder.embeddings.word_embeddings.weight.detach()
        self.encoder.embeddings.word_embeddings = None  # Replaced by `word_embeddings`.
        added_embeddings = [
            base_embeddings[ids].sum(0) / len(ids) ** 0.75 for ids in vocabulary.base_token_ids
        ]
        self.word_embeddings = nn.Embedding.from_pretrained(
            torch.cat([base_embeddings, torch.stack(added_embeddings)]), freeze=False, sparse=True
        )
        width = base_embeddings.shape[1]
        # Shared feature embeddings generalize to the lexicon words and emoji that are rare in training.
        self.token_features = torch.tensor(vocabulary.token_features)
        self.feature_embeddings = nn.Parameter(0.02 * torch.randn(self.token_features.shape[1], width))
        self.pooling = nn.Linear(width, 1, bias=False)
        self.output = nn.Linear(width, EMOTION_COLUMNS.start + emotion_count)
        nn.init.zeros_(self.output.weight[SARCASM_COLUMN])
        nn.init.constant_(self.output.bias[SARCASM_COLUMN:], -3.0)

    def embed_tokens(self, token_ids: Tensor) -> Tensor:
        """Return the input embedding of each of `token_ids`."""
        return self.word_embeddings(token_ids) + self.token_features[token_ids] @ self.feature_embeddings

    def forward(self, token_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return each text's logits, and the logarithm of the pooling weight of each token in `mask`."""
        vectors = self.encoder(
            inputs_embeds=self.embed_tokens(token_ids), attention_mask=mask
        ).last_hidden_state
        log_weights = self.pooling(vectors).squeeze(-1).masked_fill(~mask, -1e4).log_softmax(1)
        return self.output((log_weights.exp().unsqueeze(-1) * vectors).sum(1)), log_weights
