"""Every setting of `play` and `learn`, declared once.

A run's name lists flags in this order, so moving one would lose the folders of earlier runs.
"""

from dataclasses import MISSING, dataclass, field
from functools import partial
from typing import Any

from ..measures.uniqueness import TOP
from ..world.handcrafted import LANGUAGES
from ..world.paper import N_MEANINGS
from . import recipes
from .flags import GAME, PLACE, WORLD, flag, flags_of
from .resolving import Resolved

MAX_SEED = 2**32 - 1  # NumPy's limit, which EGG's seeding inherits
CELLS = ("gru", "lstm", "rnn")
WORLD_NAMES = ("paper", "discourse")
AGENTS = ("generic", "attending")
PRECISIONS = ("auto", "float32", "bfloat16")

game_flag, world_flag, place_flag = (partial(flag, about=about) for about in (GAME, WORLD, PLACE))
story_flag = partial(world_flag, needs=("world", "discourse"))
reinforce_flag = partial(flag, needs=("mode", "rf"))
false_pairing_flag = partial(world_flag, False, "the control: false pairs replace repeats")
shared_flag = partial(game_flag, False, "one embedding for a word, whatever its role", shapes=True)


@dataclass(frozen=True, kw_only=True, init=False)
class Settings(Resolved):
    """What `play` and `learn` have in common. The game's and world's defaults are the paper's."""

    world: str = world_flag(
        "paper",
        "paper, discourse, or a table of meanings with a column for each role",
        metavar="NAME_OR_PATH",
    )
    n_subjects: int = world_flag(
        15, "nouns in the lexicon", (2, 500), too_low="allows only repeats", shapes=True
    )
    n_verbs: int = world_flag(
        15, "verbs in the lexicon", (2, 500), too_low="allows only repeats", shapes=True
    )
    n_meanings: int = world_flag(
        None, f"sentences in the world; by default {N_MEANINGS}, or all if fewer", (12, 500_000)
    )
    subject_repeat_rate: float | None = world_flag(
        None, "share of training rounds that repeat the subject; by default the world's", (0, 1)
    )
    verb_repeat_rate: float | None = world_flag(
        None,
        "share of training rounds that repeat the verb; by default the world's",
        (0, 1),
        needs=("world", "paper"),
    )
    subject_from_object_rate: float = story_flag(0.0, "share of subjects that were objects", (0, 1))
    object_repeat_rate: float = story_flag(0.0, "share of objects that were objects", (0, 1))
    object_from_subject_rate: float = story_flag(0.0, "share of objects that were subjects", (0, 1))
    context: int = world_flag(0, "clauses that the listener knows already", (0, 4), shapes=True)
    noun_classes: int = story_flag(1, "genders, which the agents see", (1, 16), shapes=True)
    zipf: float = story_flag(0.0, "the nth noun is 1/n to this power as frequent", (0, 2))
    wug_words: int = world_flag(0, "words of each kind that training never repeats", (0, 250))
    data_seed: int = world_flag(0, "seed of the world", (0, MAX_SEED), any_in_paper=True)

    random_seed: int = game_flag(0, "seed of the run", (0, MAX_SEED), any_in_paper=True)
    hidden_size: int = game_flag(250, "units in each recurrent cell", (1, 2048), shapes=True)
    embed_dim: int = game_flag(32, "size of a symbol's embedding", (1, 1024), shapes=True)
    sender_cell: str = game_flag("gru", "the sender's cell", choices=CELLS, shapes=True)
    receiver_cell: str = game_flag("gru", "the receiver's cell", choices=CELLS, shapes=True)
    sender_agent: str = game_flag("generic", "how it reads a context", choices=AGENTS, shapes=True)
    receiver_agent: str = game_flag("generic", "likewise", choices=AGENTS, shapes=True)
    mode: str = game_flag("rf", "REINFORCE or Gumbel-Softmax", choices=("rf", "gs"), shapes=True)
    temperature: float = game_flag(2.0, "of Gumbel-Softmax", (0.01, 100), needs=("mode", "gs"))

    n_epochs: int = flag(50, "epochs to train", (1, 100_000), any_in_paper=True)
    rounds_per_epoch: int = flag(
        25_600, "rounds in an epoch; 0 counts by --passes_per_epoch", (0, 100_000_000)
    )
    passes_per_epoch: int = flag(
        0, "if above 0, an epoch is the training split this many times over", (0, 1000)
    )
    batch_size: int = flag(256, "rounds in a batch", (1, 100_000))
    update_freq: int = flag(1, "batches for each update of the weights", (1, 100_000))
    optimizer: str = flag("adam", "the optimiser", choices=("adam", "sgd", "adagrad"))
    lr: float = flag(0.0035, "learning rate", (0, 10))
    lr_decay: float = flag(0.7, "last share of the run, over which the rate falls to 0", (0, 1))
    weight_decay: float = flag(0.09, "weight decay; with adam it is AdamW's", (0, 10))
    adam_beta1: float = flag(
        0.6, "the share of Adam's mean gradient that a step keeps", (0, 0.9999)
    )
    adam_beta2: float = flag(0.95, "the same for its mean square", (0, 0.9999))
    outer_lr_factor: float = flag(
        4.0, "all but the recurrent weights learn this many times as fast", (0.01, 100)
    )
    precision: str = flag(
        "auto", "of the tuned GRUs in training; auto is bfloat16 where faster", choices=PRECISIONS
    )
    plain_step: bool = flag(False, "never take the tuned path", any_in_paper=True)
    validation_freq: int = flag(
        1, "epochs between validations; 0 for none", (0, 100_000), any_in_paper=True
    )
    load_from_checkpoint: str | None = flag(
        None, "a checkpoint or run folder whose weights, optimiser and epoch a new run starts from"
    )

    label: str | None = place_flag(None, "the condition's name in reports", metavar="TEXT")
    run_dir: str | None = place_flag(None, "the run folder; by default named after the settings")
    checkpoint_dir: str | None = place_flag(None, "put the run folder here instead of under runs/")
    checkpoint_freq: int = place_flag(
        0, "also keep the checkpoint of every Nth epoch; the latest is always kept", (0, 100_000)
    )
    preemptable: bool = place_flag(False, "resume after a kill; every run does")
    tensorboard: bool = place_flag(False, "write TensorBoard events; every run does")
    tensorboard_dir: str | None = place_flag(None, "write the events to a subfolder of this one")
    engine: str = place_flag(
        "auto", "auto takes EGG if installed", choices=("auto", "egg", "builtin")
    )
    device: str = place_flag(
        "auto", "auto takes an NVIDIA GPU if one works", choices=("auto", "cpu", "cuda")
    )
    no_cuda: bool = place_flag(False, "EGG's way to say --device cpu")
    n_threads: int | None = place_flag(
        None, "CPU threads; by default PyTorch's choice (learn: 1), kept on resuming", (1, 256)
    )
    fp16: bool = place_flag(False, "EGG's flag; refused here")
    distributed_port: int | None = place_flag(None, "EGG's flag; refused here")

    @classmethod
    def derived(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {"n_meanings": min(N_MEANINGS, (values["n_subjects"] * values["n_verbs"]) ** 2)}

    def origin(self) -> tuple[str, str] | None:
        """The flag, if any, that names a file or run from which the world comes; and that path."""
        for name, names in dict(start_from=(), language=LANGUAGES, world=WORLD_NAMES).items():
            if (value := vars(self).get(name)) not in (None, *names):
                return name, str(value)
        return None

    def inheriting(self, values: dict[str, Any]) -> Any:
        """These settings again, with `values` as defaults, and the presets that follow."""
        kept = {*self.given, *(name for name, spec in flags_of(self).items() if spec.incidental)}
        own = {name: vars(self)[name] for name in kept} | dict(filter(None, [self.origin()]))
        return type(self)(**values | own).but(given=self.given)

    def refusals(self) -> dict[str, bool]:
        return {
            "--fp16 is refused: leave it out, and see --precision": self.fp16,
            "--distributed_port is refused: a run is one process; leave it out, and spread seeds "
            "over machines with a sweep": self.distributed_port is not None,
            "--checkpoint_dir would have no effect: checkpoints go to --run_dir; give only one": (
                bool(self.run_dir and self.checkpoint_dir)
            ),
            "--context needs --world discourse, or a table": (
                self.context > 0 and self.world == "paper" and self.origin() is None
            ),
            "--no_cuda contradicts --device cuda": self.no_cuda and self.device == "cuda",
            "give one of --rounds_per_epoch and --passes_per_epoch, above 0": (
                bool(self.rounds_per_epoch) == bool(self.passes_per_epoch)
            ),
        }


def _default(name: str, value: Any) -> Any:
    """An inherited flag with another default."""
    return field(default=value, metadata=Settings.__dataclass_fields__[name].metadata)


@dataclass(frozen=True, kw_only=True, init=False)
class PlaySettings(Settings):
    """Train a sender and a receiver to communicate, and measure their language."""

    game, title_flag, presets = "play", "length_cost", recipes.PLAY

    length_cost: float = game_flag(0.0, "α, what each symbol costs the sender", (0, 100))
    vocab_size: int = game_flag(
        26, "symbols, with EOS included", (2, 4096), too_low="leaves only EOS", shapes=True
    )
    max_len: int = game_flag(
        10, "symbols before EOS", (1, 100), too_low="leaves no room for a signal"
    )
    channel_noise: float = game_flag(
        0.0, "the chance, in training, that a symbol other than EOS is heard as another", (0, 1)
    )
    recipe: str = game_flag(
        "fast", "defaults that any flag overrides", choices=("fast", "paper"), any_in_paper=True
    )
    false_pairing: bool = false_pairing_flag()
    shared_embeddings: bool = shared_flag()
    uniqueness_top: int = game_flag(
        TOP, "n-grams that uniqueness keeps; 0 for all", (0, 1_000_000), any_in_paper=True
    )

    start_from: str | None = game_flag(None, "a run whose agents, world and channel go on here")
    generations: int = game_flag(1, "each learns from the one before, and then plays", (1, 1000))
    generation_sample: int = game_flag(2000, "utterances that one learns from", (1, 10_000_000))
    generation_epochs: int = game_flag(6, "epochs for which it learns from them", (1, 100_000))

    n_epochs: int = _default("n_epochs", 17)
    receiver_lr: float = flag(
        None, "the receiver's rate; by default twice --lr, and with paper the same", (0, 20)
    )
    receiver_decay_factor: float = flag(3.0, "the receiver's multiple of --weight_decay", (0, 100))
    samples_per_meaning: int = reinforce_flag(
        4, "signals for a meaning, each other's baseline; 1 for EGG's running mean", (1, 256)
    )
    sender_entropy_coeff: float = reinforce_flag(0.9, "the entropy bonus at the start", (0, 100))
    entropy_growth: float = reinforce_flag(1.9, "the bonus ends this many times as large", (0, 100))
    cost_start_accuracy: float = flag(0.7, "running accuracy that starts the length cost", (0, 1))
    cost_deadline: float = flag(0.4, "share of the run after which it starts anyway", (0, 1))
    cost_ramp: float = flag(0.15, "share of the run over which it rises to α", (0, 1))
    input_init_std: float = flag(
        0.5, "spread of the sender's input weights; 0 for PyTorch's", (0, 10)
    )
    output_init_gain: float = flag(
        2.0, "its output weights' spread × √hidden_size; 0 for PyTorch's", (0, 100)
    )
    eos_init_penalty: float = flag(0.0, "taken from the sender's initial bias for EOS", (0, 100))
    update_gate_bias: float = flag(1.5, "added to the initial update or forget gates", (0, 10))
    symbol_init_gain: float = flag(3.0, "factor on both cells' initial input weights", (0, 100))
    recurrent_init_gain: float = flag(0.2, "factor on their initial recurrent weights", (0, 100))

    @classmethod
    def derived(cls, values: dict[str, Any]) -> dict[str, Any]:
        factor = 1 if values["recipe"] == "paper" else 2
        return super().derived(values) | dict(receiver_lr=values["lr"] * factor)

    def refusals(self) -> dict[str, bool]:
        short = -self.batch_size % self.samples_per_meaning
        return super().refusals() | {
            f"--batch_size {self.batch_size} must be a multiple of --samples_per_meaning "
            f"{self.samples_per_meaning}; use {self.batch_size + short}, for instance": short > 0,
            "give only one of --start_from and --load_from_checkpoint": (
                bool(self.start_from and self.load_from_checkpoint)
            ),
            "--generation_sample and --generation_epochs need --generations of 2 or more": (
                self.generations == 1
                and (self.generation_sample, self.generation_epochs)
                != (PlaySettings.generation_sample, PlaySettings.generation_epochs)
            ),
            "--channel_noise needs two symbols to mix up; use a --vocab_size of 3 or more": (
                self.channel_noise > 0 and self.vocab_size < 3
            ),
        }


@dataclass(frozen=True, kw_only=True, init=False)
class LearnSettings(Settings):
    """Teach a receiver a language: one of the paper's, your own, or another run's."""

    game, title_flag, presets = "learn", "language", recipes.LEARN

    language: str = game_flag(
        MISSING, f"{', '.join(LANGUAGES)}, a file or a run", metavar="NAME_OR_PATH", shapes=True
    )
    speaker: bool = game_flag(False, "teach a sender too", shapes=True)
    sample_size: int = game_flag(0, "utterances to learn from; 0 for all", (0, 10_000_000))
    eos: str | None = game_flag(None, "for a file, as in analyse", metavar="TOKEN")
    symbol_separator: str | None = game_flag(None, "likewise", metavar="TEXT")
    keep_case: bool = game_flag(False, "likewise")
    false_pairing: bool = false_pairing_flag()
    shared_embeddings: bool = shared_flag()
    hidden_size: int = _default("hidden_size", 64)
    rounds_per_epoch: int = _default("rounds_per_epoch", 0)
    passes_per_epoch: int = _default("passes_per_epoch", 1)
    batch_size: int = _default("batch_size", 32)
    lr: float = _default("lr", 5e-4)
    lr_decay: float = _default("lr_decay", 0.0)
    weight_decay: float = _default("weight_decay", 0.0)
    adam_beta1: float = _default("adam_beta1", 0.9)
    adam_beta2: float = _default("adam_beta2", 0.999)
    outer_lr_factor: float = _default("outer_lr_factor", 1.0)
    precision: str = _default("precision", "float32")


GAMES: dict[str, type[Settings]] = {"play": PlaySettings, "learn": LearnSettings}


def parse(game: str, params: list[str]) -> Any:
    """The checked settings of `play` or `learn`, from the command line."""
    return GAMES[game].parse(params)


def departures(game: str, values: dict[str, Any]) -> dict[str, Any]:
    return GAMES[game].departures(values)
