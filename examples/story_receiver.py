"""A receiver for stories that scores each name, and each card, against what it has heard.

python -m egg_anaphora.play --world narrative --plugin examples/story_receiver.py \\
    --receiver_agent simple
"""

from torch import Tensor, nn

import egg_anaphora as ea


@ea.agent("simple", role="receiver")
class SimpleReceiver(ea.StoryReceiver):
    def __init__(self, dataset: ea.Dataset, settings: ea.AgentSettings) -> None:
        super().__init__(dataset, settings)
        size, parts = settings.hidden_size, ea.Cards.sizes(dataset)
        self.symbols = nn.Embedding(settings.vocab_size, size)
        self.rnn = nn.GRU(size, size, batch_first=True)
        self.names = nn.Linear(size, parts["name"])
        self.distance = nn.Embedding(parts["distance"], size)
        self.noun_class = nn.Embedding(parts["noun_class"], size)

    def logits(self, signals: Tensor, cards: ea.Cards) -> Tensor:
        states, _ = self.rnn(self.symbols(signals))
        heard = states[range(len(signals)), signals.count_nonzero(dim=1)]  # at EOS
        status = self.distance(cards.distance) + self.noun_class(cards.noun_class)
        by_card = (status @ heard[..., None])[..., 0] / heard.shape[1] ** 0.5  # (B, cards)
        return self.names(heard).scatter_add(1, cards.name, by_card * (cards.name != 0))
