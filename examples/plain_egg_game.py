"""Add the length cost and the paper's measures to an ordinary EGG game. Needs EGG.

python examples/plain_egg_game.py --vocab_size 10 --max_len 5 --n_epochs 20
"""

import itertools

import torch
from egg import core
from torch.nn import functional as F

import egg_anaphora as anaphora

opts = core.init()
WORDS, HIDDEN = 4, 64


class Linear(torch.nn.Linear):
    def forward(self, x, *_context):
        return super().forward(x)


def loss(_input, _message, _receiver_input, output, labels, _aux_input):
    logits = output.view(-1, 5, WORDS).transpose(1, 2)
    accuracy = (logits.argmax(dim=1) == labels).all(dim=1).float()
    return F.cross_entropy(logits, labels, reduction="none").mean(dim=1), {"acc": accuracy}


# The callbacks expect labels of five word numbers: subj1, verb1, conj, subj2, verb2.
words = range(WORDS)
labels = torch.tensor(list(itertools.product(words, words, [0], words, words)))
data = torch.utils.data.TensorDataset(F.one_hot(labels).flatten(1).float(), labels)
batches = torch.utils.data.DataLoader(data, opts.batch_size, shuffle=True)

sizes = {"vocab_size": opts.vocab_size, "embed_dim": 16, "hidden_size": HIDDEN, "cell": "gru"}
sender = core.RnnSenderReinforce(Linear(5 * WORDS, HIDDEN), max_len=opts.max_len, **sizes)
receiver = core.RnnReceiverDeterministic(Linear(HIDDEN, 5 * WORDS), **sizes)

# The new part: wrap the sender, swap the game class, and add the callbacks.
schedule = anaphora.CostSchedule(accuracy=0.5, deadline=100, ramp=50)
sender = anaphora.LengthPenalisedSender(sender, length_cost=0.05, schedule=schedule)
game = anaphora.LengthPenalisedGame(sender, receiver, loss, sender_entropy_coeff=0.1)
measures = [anaphora.SignalLength(), anaphora.SignalUniqueness(), anaphora.PredictiveAmbiguity()]

trainer = core.Trainer(
    game,
    core.build_optimizer(game.parameters()),
    train_data=batches,
    validation_data=batches,
    callbacks=[core.ConsoleLogger(as_json=True), *measures],
)
trainer.train(opts.n_epochs)
core.close()
