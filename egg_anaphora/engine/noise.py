"""A channel that mishears symbols."""

import torch
from torch import Tensor, nn

from ..roles import EOS


class NoisyChannel(nn.Module):
    """In training mode, each symbol but EOS is heard as any other but EOS with this chance."""

    def __init__(self, chance: float, vocab_size: int) -> None:
        super().__init__()
        self.chance, self.vocab_size = chance, vocab_size

    def forward(self, message: Tensor) -> Tensor:
        """Symbols (B, T), or Gumbel-Softmax's mixtures of them (B, T, vocab_size)."""
        if not self.training:
            return message
        shape, device, n_symbols = message.shape[:2], message.device, self.vocab_size - 1
        shift = torch.randint(1, n_symbols, shape, device=device)
        shift *= torch.rand(shape, device=device) < self.chance

        def moved(symbols: Tensor, by: Tensor) -> Tensor:
            return torch.where(symbols == EOS, EOS, (symbols - 1 + by) % n_symbols + 1)

        if message.ndim == 2:
            return moved(message, shift)
        sources = moved(torch.arange(self.vocab_size, device=device), -shift[..., None])
        return message.gather(2, sources)
