"""The narrative world's defaults for the flags of `play` and `learn`."""

from ...flags import Preset, Values

_AGENTS = dict(sender_agent="cards", receiver_agent="cards", hidden_size=64, embed_dim=16)
_PLAY = dict(
    _AGENTS,
    vocab_size=6,  # so that a name takes about three symbols
    max_len=5,
    length_cost=0.32,
    samples_per_meaning=2,  # in each of the sender's two ways
    batch_size=192,
    rounds_per_epoch=23_040,
    estimator="summed",
    n_epochs=8,
    lr=0.004,
    receiver_lr=0.004,
    outer_lr_factor=2.0,  # or some gates never learn to mind a rival's class
    lr_decay=0.4,
    weight_decay=0.02,
    receiver_decay_factor=1.0,
    adam_beta2=0.98,
    sender_entropy_coeff=0.7,
    entropy_growth=0.0,
    cost_start_accuracy=1.0,  # names come first, since a cost that starts early clips them
    cost_deadline=0.25,
    cost_ramp=0.25,
    input_init_std=0.0,
    eos_init_penalty=2.0,
    symbol_init_gain=2.0,
)
# Chosen by people's rates in the training and validation texts.
_CORPUS = dict(
    n_verbs=1,
    length_cost=0.38,
    choice_temperature=0.2,
    blur=0.2,
    cue=0.6,
    class_init_std=0.5,
    status_init_std=1.0,
    n_epochs=10,
    outer_lr_factor=1.0,
    cost_deadline=0.45,  # people are seldom new, so their names take longer to learn
    cost_ramp=0.2,
)
# As many mentions, and as many signals for each, as a sender with two ways gets.
_ONE_WAY = dict(samples_per_meaning=4, batch_size=384, rounds_per_epoch=46_080)


def cannot_train_gate(values: Values) -> bool:
    return values["mode"] != "rf" or values.get("estimator") == "sampled"


def _reinforces_one_way(values: Values) -> bool:
    return values["mode"] == "rf" and (values["one_way"] or values["estimator"] == "sampled")


# These estimators learn names less well from the start that a gate needs.
_SMALL_START = dict(class_init_std=0.2, status_init_std=0.33, outer_lr_factor=1.0)
_NO_GATE = Preset("gs or sampled", cannot_train_gate, dict(_SMALL_START, one_way=True))
_WHEN_PLAYING = [
    _NO_GATE,
    Preset("with --one_way", _reinforces_one_way, _ONE_WAY),
    Preset("with --equal_names", lambda values: values["equal_names"], dict(cue=0.0)),
    Preset("with --corpus", lambda values: values["corpus"], _CORPUS),
]
PRESETS = {"play": _PLAY, "learn": dict(_AGENTS, speaker=True)}
CONDITIONAL_PRESETS = {"play": _WHEN_PLAYING, "learn": [_NO_GATE]}
