"""Every setting of `play` and `learn`, declared once. A world declares its own.

A run's name lists flags in this order, so moving one would lose the folders of earlier runs.
"""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

from ..errors import InputError
from ..flags import GAME, MAX_SEED, PLACE, READING, TRAINING, Flag, flag, flags_of
from ..registry import agent_names
from .world import World

GENERATION_FLAGS = "generations", "generation_sample", "generation_epochs"
CELLS = ("gru", "lstm", "rnn")

game_flag = partial(flag, about=GAME)
shape_flag = partial(game_flag, shapes=True, inherited=True, in_lesson=True)
channel_flag = partial(game_flag, inherited=True)
reading_flag = partial(flag, about=READING)
column_flag = partial(reading_flag, None, metavar="COLUMN")
training_flag = partial(flag, about=TRAINING)
adam_flag = partial(training_flag, within=(0, 0.9999))
initial_flag = partial(training_flag, for_new_agents=True)
place_flag = partial(flag, about=PLACE, in_lesson=True)
shared_flag = partial(shape_flag, False, "one embedding for a word, whatever its role")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A run's settings. `resolve` makes them, and nothing changes them afterwards."""

    game: ClassVar[str]
    title_flag: ClassVar[str]  # always part of a run's name

    chosen: tuple[str, ...] = field(default=(), compare=False)  # those not at their default

    world: World = flag(
        "paper", "a world's name, or a table with a column for each role", metavar="NAME_OR_PATH"
    )
    keep_case: bool = reading_flag(False, "read Ann and ann as different words")
    encoding: str | None = reading_flag(None, "of a file that isn't Unicode", metavar="NAME")

    random_seed: int = game_flag(0, "seed of the run", (0, MAX_SEED), any_in_paper=True)
    hidden_size: int = shape_flag(250, "units in each recurrent cell", (1, 2048))
    embed_dim: int = shape_flag(32, "size of a symbol's embedding", (1, 1024))
    sender_cell: str = shape_flag("gru", "the sender's cell", choices=CELLS)
    receiver_cell: str = shape_flag("gru", "the receiver's cell", choices=CELLS)
    sender_agent: str = shape_flag(
        "generic", "generic, attending (to a context), cards, or a plugin's", metavar="NAME"
    )
    receiver_agent: str = shape_flag("generic", "the same choice, for the receiver", metavar="NAME")
    mode: str = shape_flag(
        "rf", "REINFORCE, or straight-through Gumbel-Softmax", choices=("rf", "gs")
    )
    temperature: float = channel_flag(2.0, "of Gumbel-Softmax in play", (0.01, 100), in_lesson=True)

    n_epochs: int = training_flag(50, "epochs to train", (1, 100_000), any_in_paper=True)
    rounds_per_epoch: int = training_flag(
        25_600, "rounds in an epoch; 0 counts by --passes_per_epoch", (0, 100_000_000)
    )
    passes_per_epoch: int = training_flag(
        0, "if above 0, an epoch is the training split this many times over", (0, 1000)
    )
    batch_size: int = training_flag(256, "rounds in a batch", (1, 100_000))
    update_freq: int = training_flag(
        1, "batches for each update; as in EGG, an epoch's leftovers make none", (1, 100_000)
    )
    optimizer: str = training_flag(
        "adam", "the optimiser", choices=("adam", "sgd", "adagrad"), in_lesson=True
    )
    lr: float = training_flag(0.0035, "learning rate; in play, the sender's", (0, 10))
    lr_decay: float = training_flag(
        0.7, "last share of the run, over which the rate falls to 0", (0, 1)
    )
    weight_decay: float = training_flag(0.09, "weight decay; with adam it is AdamW's", (0, 10))
    adam_beta1: float = adam_flag(
        0.6, "the share of Adam's mean gradient that a step keeps", before=0.9
    )
    adam_beta2: float = adam_flag(
        0.95, "the share of Adam's mean square that a step keeps", before=0.999
    )
    outer_lr_factor: float = training_flag(
        4.0, "all but the recurrent weights learn this many times as fast", (0.01, 100), before=1.0
    )
    precision: str = training_flag(
        "auto",
        "of the tuned GRUs in training; auto is bfloat16 where that is faster",
        choices=("auto", "float32", "bfloat16"),
        before="float32",
        in_lesson=True,
    )
    plain_step: bool = training_flag(
        False,
        "never take the tuned path; a seed then gives another language",
        any_in_paper=True,
        in_lesson=True,
    )
    validation_freq: int = training_flag(
        1, "epochs between validations; 0 for none", (0, 100_000), any_in_paper=True, in_lesson=True
    )
    load_from_checkpoint: str | None = training_flag(
        None,
        "a checkpoint or run folder whose world, weights, optimiser and epoch a new run takes over",
        metavar="PATH",
    )

    label: str | None = place_flag(None, "the condition's name in reports")
    run_dir: str | None = place_flag(
        None, "the run folder; by default under runs/, named after the settings", metavar="PATH"
    )
    checkpoint_dir: str | None = place_flag(
        None, "put the run folder here instead of under runs/", metavar="PATH"
    )
    checkpoint_freq: int = place_flag(
        0, "also keep the checkpoint of every Nth epoch; the latest is always kept", (0, 100_000)
    )
    preemptable: bool = place_flag(False, "resume after a kill; every run does")
    tensorboard: bool = place_flag(False, "write TensorBoard events; every run does")
    tensorboard_dir: str | None = place_flag(
        None, "write the events to a subfolder of this one", metavar="PATH"
    )
    engine: str = place_flag(
        "auto", "auto takes EGG if it is installed", choices=("auto", "egg", "builtin")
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

    def flags(self) -> dict[str, Flag]:
        """The world's flags come first, but its switches stand with the game's."""
        own, worlds = [*flags_of(type(self)).items()], flags_of(type(self.world)).items()
        switches = [one for one in worlds if isinstance(getattr(self.world, one[0]), bool)]
        place = [name for name, _ in own].index("shared_embeddings")
        others = [one for one in worlds if one not in switches]
        return dict(own[:1] + others + own[1:place] + switches + own[place:])

    def values(self) -> dict[str, Any]:
        """Each setting, under its flag's name."""
        values = vars(self.world) | vars(self) | {"world": str(self.world)}
        return {name: values[name] for name in self.flags()}

    def values_where(self, test: Callable[[Flag], object]) -> dict[str, Any]:
        flags = self.flags()
        return {name: value for name, value in self.values().items() if test(flags[name])}

    def identity(self) -> dict[str, Any]:
        """The settings that say which run of its game this is."""
        return self.values_where(lambda spec: not spec.incidental)

    def agents(self) -> dict[str, str]:
        """The name of each of the run's agents, by its role."""
        return dict(sender=self.sender_agent, receiver=self.receiver_agent)

    @property
    def may_be_tuned(self) -> bool:
        """The tuned path is for GRUs that say symbols, and has been checked only on CPUs."""
        has_gru = "gru" in (getattr(self, f"{role}_cell") for role in self.agents())
        return has_gru and self.mode == "rf" and self.device != "cuda" and not self.plain_step

    def check(self) -> None:
        """Refuse settings that can't work."""
        if self.fp16:
            raise InputError("--fp16 is refused: leave it out, and see --precision")
        if self.distributed_port is not None:
            raise InputError("--distributed_port is refused: a run is one process; use a sweep")
        if self.run_dir and self.checkpoint_dir:
            raise InputError("give only one of --checkpoint_dir and --run_dir")
        if self.no_cuda and self.device == "cuda":
            raise InputError("--no_cuda contradicts --device cuda")
        if bool(self.rounds_per_epoch) == bool(self.passes_per_epoch):
            raise InputError("give one of --rounds_per_epoch and --passes_per_epoch, above 0")
        for role, name in self.agents().items():
            if name not in (known := agent_names(role)):
                raise InputError(
                    f"--{role}_agent {name} is unknown; use one of {', '.join(known)}, or give the "
                    "--plugin that has it"
                )
        if shared := flags_of(type(self)).keys() & flags_of(type(self.world)).keys():
            raise InputError(f"--{min(shared)} is a flag of {self.game}; rename it in the world")

    def check_effects(self) -> None:
        """Refuse flags that would change nothing. A run that has begun with one may go on."""
        if self.mode != "gs":
            self.refuse("temperature", because="works only with --mode gs")
        if self.optimizer != "adam":
            self.refuse("adam_beta1", "adam_beta2", because="works only with --optimizer adam")
        if self.precision == "bfloat16" and not self.may_be_tuned:
            self.refuse("precision", because="bfloat16 is only for the tuned GRUs, on a CPU")
        stages = self, *(getattr(self, "offspring", None) or ())
        if not any(replace(stage, plain_step=False).may_be_tuned for stage in stages):
            self.refuse("plain_step", because="changes nothing, as this run has no tuned path")

    def refuse(self, *names: str, because: str) -> None:
        """Raise InputError if any of these flags was given a value other than its default."""
        for name in self.chosen:
            if name in names:
                raise InputError(f"--{self.flags()[name].alias or name} {because}; leave it out")


def _default(name: str, value: Any) -> Any:
    """A flag of both games, with another default."""
    return field(default=value, metadata=Settings.__dataclass_fields__[name].metadata)


@dataclass(frozen=True, kw_only=True)
class LearnSettings(Settings):
    """Teach a receiver a language: one of the paper's, your own, or another run's."""

    game, title_flag = "learn", "language"

    language: str = game_flag(
        MISSING, "required: no_elision, pronoun, pro_drop, a file or a run", metavar="NAME_OR_PATH"
    )
    speaker: bool = shape_flag(False, "teach a sender too")
    sample_size: int = game_flag(0, "utterances to learn from; 0 for all", (0, 10_000_000))
    eos: str | None = reading_flag(None, "what ends a signal, or none", metavar="TOKEN")
    symbol_separator: str | None = reading_flag(
        None, "what stands between symbols: space, none (one symbol a character) or any text"
    )
    empty_signal: str | None = reading_flag(
        None, "what an empty cell is, if the file doesn't show it", choices=("silence", "missing")
    )
    # In config.json, `roles` are the world's.
    role_columns: str | None = column_flag("the columns of the meaning", many=True, alias="roles")
    meaning: str | None = column_flag("or one column that holds it as a phrase")
    signal: str | None = column_flag("the column of signals, if it is not called signal")
    where: str | None = column_flag(
        "keep only these rows", many=True, metavar="COLUMN=VALUE[,VALUE]"
    )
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

    def agents(self) -> dict[str, str]:
        return super().agents() if self.speaker else dict(receiver=self.receiver_agent)

    def check_effects(self) -> None:
        if not self.speaker:
            senders = "sender_cell", "sender_agent", "temperature"
            self.refuse(*senders, because="works only with --speaker")
        super().check_effects()


class Offspring(NamedTuple):
    """The two stages of a generation after the first. Each gets its own seed and parent."""

    lesson: LearnSettings
    play: "PlaySettings"


@dataclass(frozen=True, kw_only=True)
class PlaySettings(Settings):
    """Train a sender and a receiver to communicate, and measure their language."""

    game, title_flag = "play", "length_cost"

    offspring: Offspring | None = None

    length_cost: float = channel_flag(0.0, "α, what each symbol costs the sender", (0, 100))
    vocab_size: int = shape_flag(
        26, "symbols, with EOS included", (2, 4096), too_low="leaves only EOS"
    )
    max_len: int = channel_flag(
        10, "symbols before EOS", (1, 100), too_low="leaves no room for a signal"
    )
    channel_noise: float = channel_flag(
        0.0, "the chance, in training, that a symbol other than EOS is heard as another", (0, 1)
    )
    recipe: str = game_flag(
        "fast", "defaults that any flag overrides", choices=("fast", "paper"), any_in_paper=True
    )
    shared_embeddings: bool = shared_flag()
    uniqueness_top: int = channel_flag(
        100, "n-grams that uniqueness keeps; 0 for all", (0, 1_000_000), any_in_paper=True
    )

    start_from: str | None = game_flag(
        None, "a run whose agents, world, channel and length cost go on here", metavar="RUN"
    )
    n_agents: int = shape_flag(
        1, "a community of this many senders and as many receivers; 1 is a pair", (1, 64)
    )
    generations: int = game_flag(1, "each learns from the one before, and then plays", (1, 1000))
    generation_sample: int = game_flag(
        2000, "utterances that a generation learns from", (1, 10_000_000)
    )
    generation_epochs: int = game_flag(
        6, "epochs, of 12,800 rounds, for which it learns from them", (1, 100_000)
    )

    n_epochs: int = _default("n_epochs", 17)
    receiver_lr: float = training_flag(
        None, "the receiver's rate; by default twice --lr, or in a preset's ratio to it", (0, 20)
    )
    receiver_decay_factor: float = training_flag(
        3.0, "the receiver's multiple of --weight_decay", (0, 100)
    )
    samples_per_meaning: int = training_flag(
        4, "signals for a meaning, each other's baseline; 1 for EGG's running mean", (1, 256)
    )
    sender_entropy_coeff: float = training_flag(0.9, "the entropy bonus at the start", (0, 100))
    entropy_growth: float = training_flag(
        1.9,
        "the bonus ends this many times as large; lower it if accuracy falls late in a run",
        (0, 100),
    )
    # A cost that starts too early ends in silence, or in a short code that loses words.
    cost_start_accuracy: float = training_flag(
        0.7, "running accuracy that starts the length cost", (0, 1)
    )
    cost_deadline: float = training_flag(
        0.4, "share of the run after which the length cost starts anyway", (0, 1)
    )
    cost_ramp: float = training_flag(0.15, "share of the run over which it rises to α", (0, 1))
    input_init_std: float = initial_flag(
        0.5, "spread of the sender's input weights; 0 for PyTorch's", (0, 10)
    )
    output_init_gain: float = initial_flag(
        2.0, "its output weights' spread × √hidden_size; 0 for PyTorch's", (0, 100)
    )
    eos_init_penalty: float = initial_flag(
        0.0, "taken from the sender's initial bias for EOS", (0, 100)
    )
    update_gate_bias: float = initial_flag(
        1.5, "added to the initial update or forget gates", (0, 10)
    )
    symbol_init_gain: float = initial_flag(
        3.0, "factor on both cells' initial input weights", (0, 100)
    )
    recurrent_init_gain: float = initial_flag(
        0.2, "factor on their initial recurrent weights", (0, 100), before=1.0
    )
    estimator: str = training_flag(
        "sampled",
        "whether training samples where a signal ends, or sums over every place",
        choices=("sampled", "summed"),
    )
    prefix_floor: float = training_flag(
        0.4, "share of a round's weight that goes evenly to all beginnings of its signal", (0, 1)
    )

    @property
    def sums_endings(self) -> bool:
        return self.mode == "rf" and self.estimator == "summed"

    @property
    def may_be_tuned(self) -> bool:
        return super().may_be_tuned and not self.sums_endings

    def check(self) -> None:
        super().check()
        if short := -self.batch_size % self.samples_per_meaning:
            raise InputError(
                f"--batch_size {self.batch_size} must be a multiple of --samples_per_meaning "
                f"{self.samples_per_meaning}; use {self.batch_size + short}, for instance"
            )
        if self.n_agents == 2:
            raise InputError(
                "--n_agents 2 would be two unrelated pairs, since a sender never meets its own "
                "receiver; use 1 for a pair, or 3 or more"
            )
        if self.n_agents > 1 and self.generations > 1:
            raise InputError("--generations works only with a pair; leave out --n_agents")
        if self.channel_noise and self.vocab_size < 3:
            raise InputError("--channel_noise needs two symbols; use a --vocab_size of 3 or more")

    def check_effects(self) -> None:
        super().check_effects()
        if self.mode != "rf":
            sampling = "samples_per_meaning", "sender_entropy_coeff", "entropy_growth", "estimator"
            self.refuse(*sampling, "prefix_floor", because="works only with --mode rf")
        if self.estimator != "summed":
            self.refuse("prefix_floor", because="works only with --estimator summed")
        if self.start_from or self.load_from_checkpoint:
            initial = self.values_where(lambda spec: spec.for_new_agents)
            self.refuse(*initial, because="is for new agents, and this run takes over others")
        if self.sender_cell == self.receiver_cell == "rnn":
            self.refuse("update_gate_bias", because="is for cells with gates, which rnn lacks")
        if self.generations == 1:
            self.refuse(*GENERATION_FLAGS, because="needs --generations of 2 or more")
        if not self.weight_decay:
            self.refuse("receiver_decay_factor", because="needs a --weight_decay above 0")
        if not self.sender_entropy_coeff:
            self.refuse("entropy_growth", because="needs a --sender_entropy_coeff above 0")
        starts = "cost_start_accuracy", "cost_deadline"
        if not self.length_cost:
            self.refuse(*starts, "cost_ramp", because="needs a --length_cost above 0")
        for name, other in (starts, starts[::-1]):
            if getattr(self, name) and not getattr(self, other):
                self.refuse(name, because=f"changes nothing: --{other} 0 starts the cost at once")


GAMES: dict[str, type[Settings]] = {"play": PlaySettings, "learn": LearnSettings}
