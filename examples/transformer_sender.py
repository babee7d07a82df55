"""A Transformer as the sender.

python -m egg_anaphora.play --plugin examples/transformer_sender.py --sender_agent transformer
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

import egg_anaphora as ea

N_HEADS = 4


@ea.agent("transformer")
class TransformerSender(ea.Sender):
    """It attends to the meaning's words and to the symbols that it has said so far."""

    def __init__(self, dataset: ea.Dataset, settings: ea.AgentSettings) -> None:
        super().__init__(dataset, settings)
        n_roles, n_words = len(dataset.roles.names), len(dataset.words)
        width = N_HEADS * max(1, settings.embed_dim // N_HEADS)
        self.words = nn.Parameter(torch.randn(n_roles, n_words, width))
        self.symbols = nn.Embedding(settings.vocab_size, width)
        self.places = nn.Parameter(torch.randn(settings.max_len, width))
        self.decoder = nn.TransformerDecoderLayer(
            width, N_HEADS, settings.hidden_size, dropout=0, batch_first=True, norm_first=True
        )
        self.output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, settings.vocab_size))
        # Large weights make the first signals depend on the meaning, or nothing would be learned.
        nn.init.normal_(self.output[1].weight, std=3 / width**0.5)

    def logits(self, meanings: Tensor, said: Tensor) -> Tensor:
        one_hot = meanings.unflatten(1, self.words.shape[:2])  # (B, roles, words)
        words = torch.einsum("brw,rwd->brd", one_hot, self.words)
        # Each step sees the whole meaning, and all but the first also the symbol before.
        steps = words.sum(dim=1, keepdim=True) + F.pad(self.symbols(said), (0, 0, 1, 0))
        length = steps.shape[1]
        earlier_only = nn.Transformer.generate_square_subsequent_mask(length, said.device)
        return self.output(self.decoder(steps + self.places[:length], words, earlier_only))
