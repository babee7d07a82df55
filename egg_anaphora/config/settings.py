"""Every setting of `play` and `learn`, declared once. The defaults of `play` are `fast`."""

import dataclasses
import hashlib
import json
import math
from dataclasses import MISSING, dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from ..errors import InputError
from ..world.handcrafted import LANGUAGES
from ..world.paper import PAPER_MEANINGS, World, build_world
from .flags import Parser, check_values, flag, flags_of, read_flags
from .recipes import RECIPES

FAST_EPOCHS = 22
FAST_EPOCHS_WITH_COST = 32  # a language that is cut short has to be learned again
MAX_SEED = 2**32 - 1  # NumPy's limit, which EGG's seeding inherits
MAX_BATCH_CELLS = 150_000_000  # batch_size × (max_len + 1) × (hidden_size + embed_dim + vocab_size)
MAX_WORLD_CELLS = 100_000_000  # max(n_meanings, batch_size) × words

game_flag = partial(flag, about="the game")
world_flag = partial(flag, about="the world")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What `play` and `learn` have in common."""

    game: ClassVar[str]
    title_flags: ClassVar[tuple[str, ...]]  # always part of a run's name
    usual_threads: ClassVar[int | None] = None  # None for PyTorch's choice

    n_subjects: int = world_flag(
        15, "subjects in the lexicon", (2, 500), too_low="allows only repeats"
    )
    n_verbs: int = world_flag(15, "verbs in the lexicon", (2, 500), too_low="allows only repeats")
    n_meanings: int = world_flag(
        None, f"sentences in the world; by default {PAPER_MEANINGS}, or all if fewer", (12, 500_000)
    )
    subject_repeat_rate: float | None = world_flag(
        None, "share of training rounds that repeat the subject; by default the world's", (0, 1)
    )
    verb_repeat_rate: float | None = world_flag(
        None, "share of training rounds that repeat the verb; by default the world's", (0, 1)
    )
    data_seed: int = world_flag(0, "seed of the world and its split", (0, MAX_SEED))
    random_seed: int = game_flag(0, "seed of the run", (0, MAX_SEED))

    hidden_size: int = game_flag(250, "units in each GRU", (1, 2048))
    embed_dim: int = game_flag(32, "size of a symbol's embedding", (1, 1024))

    n_epochs: int = flag(50, "epochs to train", (1, 100_000))
    rounds_per_epoch: int = flag(
        25_600, "rounds in an epoch; 0 counts by --passes_per_epoch", (0, 100_000_000)
    )
    passes_per_epoch: int = flag(
        0, "if above 0, an epoch is the training split this many times over", (0, 1000)
    )
    batch_size: int = flag(256, "rounds in a batch", (1, 100_000))
    update_freq: int = flag(1, "batches for each update of the weights", (1, 100_000))
    optimizer: str = flag("adam", "the optimiser", choices=("adam", "sgd", "adagrad"))
    lr: float = flag(0.0025, "learning rate", (0, 10))
    lr_decay: float = flag(0.45, "last share of the run, over which the rate falls to 0", (0, 1))
    weight_decay: float = flag(0.05, "weight decay; with adam it is AdamW's", (0, 10))
    plain_step: bool = flag(False, "train with the engine's own agents, not the tuned ones")
    validation_freq: int = flag(1, "epochs between validations; 0 for none", (0, 100_000))
    load_from_checkpoint: str | None = flag(
        None, "a checkpoint or run folder whose weights, optimiser and epoch a new run starts from"
    )

    run_dir: str | None = flag(
        None, "the run folder; by default named after the settings, under runs/", incidental=True
    )
    checkpoint_dir: str | None = flag(
        None, "put the run folder under this folder instead of runs/", incidental=True
    )
    checkpoint_freq: int = flag(
        0,
        "also keep the checkpoint of every Nth epoch; the latest is always kept",
        (0, 100_000),
        incidental=True,
    )
    preemptable: bool = flag(False, "resume after a kill; every run does", incidental=True)
    tensorboard: bool = flag(False, "write TensorBoard events; every run does", incidental=True)
    tensorboard_dir: str | None = flag(
        None, "write the events to a subfolder of this folder instead", incidental=True
    )
    engine: str = flag(
        "auto", "auto takes EGG if installed", choices=("auto", "egg", "builtin"), incidental=True
    )
    no_cuda: bool = flag(False, "stay on the CPU even if there is a GPU", incidental=True)
    n_threads: int | None = flag(
        None,
        "CPU threads; by default PyTorch's choice for play and 1 for learn, kept on resuming",
        (1, 256),
        incidental=True,
    )
    fp16: bool = flag(False, "EGG's flag; refused here", incidental=True)
    distributed_port: int | None = flag(None, "EGG's flag; refused here", incidental=True)

    def __post_init__(self) -> None:
        check_values(self)
        for name, value in _derived_defaults(vars(self)).items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)
        if self.fp16:
            raise InputError("--fp16 is refused: the agents train in float32 only; leave it out")
        if self.distributed_port is not None:
            raise InputError(
                "--distributed_port is refused: a run is one process; leave it out, and spread "
                "seeds over machines with a sweep"
            )
        if self.run_dir and self.checkpoint_dir:
            raise InputError(
                "--checkpoint_dir would have no effect: checkpoints go to --run_dir; give only one"
            )
        if bool(self.rounds_per_epoch) == bool(self.passes_per_epoch):
            raise InputError("give one of --rounds_per_epoch and --passes_per_epoch, above 0")
        if max(self.n_meanings, self.batch_size) * self.n_words > MAX_WORLD_CELLS:
            raise InputError(
                f"--n_meanings and --batch_size, each times the {self.n_words} words, may be at "
                f"most {MAX_WORLD_CELLS}; lower them, --n_subjects or --n_verbs"
            )

    @property
    def n_words(self) -> int:
        return self.n_subjects + self.n_verbs + 2

    def _check_batch(self, vocab_size: int, max_len: int) -> None:
        cells = self.batch_size * (max_len + 1) * (self.hidden_size + self.embed_dim + vocab_size)
        if cells > MAX_BATCH_CELLS:
            raise InputError(
                f"--batch_size × (--max_len + 1) × (--hidden_size + --embed_dim + --vocab_size) "
                f"is {cells}, and the limit is {MAX_BATCH_CELLS}; lower one of them"
            )

    def world(self, **more: Any) -> World:
        """The world, which must be possible and leave room for an update in each epoch."""
        world = build_world(
            self.n_subjects,
            self.n_verbs,
            self.n_meanings,
            self.data_seed,
            self.subject_repeat_rate,
            self.verb_repeat_rate,
            **more,
        )
        if self.update_freq > (n_batches := self.batches_per_epoch(world)):
            raise InputError(
                f"--update_freq {self.update_freq} is more than the {n_batches} batches of an "
                f"epoch, so nothing would be learned; use {n_batches} or less"
            )
        return world

    def epoch_rounds(self, world: World) -> int:
        return self.rounds_per_epoch or self.passes_per_epoch * len(world.split("train"))

    def batches_per_epoch(self, world: World) -> int:
        return math.ceil(self.epoch_rounds(world) / self.batch_size)

    def identity(self) -> dict[str, Any]:
        """The game, and the settings that say which run of it this is."""
        names = [name for name, spec in flags_of(self).items() if not spec.incidental]
        return {name: getattr(self, name) for name in ["game", *names]}

    def name(self) -> str:
        """Such as play-length_cost=0.15-seed0: the flags that are not at their defaults."""
        mine = self.identity()
        changed = departures(self.game, {k: v for k, v in mine.items() if k in flags_of(self)})
        changed.pop("random_seed", None)
        titles = {k: mine[k] for k in ["recipe"] * ("recipe" in changed) + [*self.title_flags]}
        parts = [self.game]
        parts += [k if v is True else f"{k}={v}" for k, v in (titles | changed).items()]
        name = "-".join(parts)
        if len(name) > 100 or self.load_from_checkpoint:  # too long, or holding a path
            digest = hashlib.sha256(json.dumps(changed, sort_keys=True).encode()).hexdigest()
            name = "-".join([*parts[: 1 + len(titles)], digest[:10]])
        return f"{name}-seed{self.random_seed}"

    def folder(self) -> Path:
        if self.run_dir:
            return Path(self.run_dir).expanduser()
        return Path(self.checkpoint_dir or "runs").expanduser() / self.name()


def _default(name: str, value: Any) -> Any:
    """An inherited flag with another default."""
    inherited = Settings.__dataclass_fields__[name]
    return dataclasses.field(default=value, metadata=inherited.metadata)


@dataclass(frozen=True, kw_only=True)
class PlaySettings(Settings):
    """Train a sender and a receiver to communicate, and measure their language."""

    game = "play"
    title_flags = ("length_cost",)

    length_cost: float = game_flag(0.0, "α, what each symbol costs the sender", (0, 100))
    vocab_size: int = game_flag(
        26,
        "symbols, with the end-of-signal mark EOS included",
        (2, 4096),
        too_low="leaves only EOS",
    )
    max_len: int = game_flag(
        10, "symbols before EOS", (1, 100), too_low="leaves no room for a signal"
    )
    recipe: str = game_flag(
        "fast", "a set of defaults; any flag overrides it", choices=tuple(RECIPES)
    )
    false_pairing: bool = world_flag(
        False, "the control world: false pairs take the place of repeats"
    )
    shared_embeddings: bool = game_flag(False, "one embedding for each word, whatever its role")
    uniqueness_top: int = game_flag(100, "n-grams that uniqueness keeps; 0 for all", (0, 1_000_000))

    n_epochs: int = flag(
        None,
        f"epochs to train; by default {FAST_EPOCHS}, and {FAST_EPOCHS_WITH_COST} if α is above 0",
        (1, 100_000),
    )
    receiver_lr: float = flag(
        None,
        "the receiver's learning rate; by default twice --lr, and with paper the same",
        (0, 20),
    )
    receiver_decay_factor: float = flag(
        5.0, "the receiver's weight decay, as a multiple of --weight_decay", (0, 100)
    )
    samples_per_meaning: int = flag(
        4, "signals drawn for a meaning, each other's baseline; 1 for EGG's running mean", (1, 256)
    )
    sender_entropy_coeff: float = flag(0.7, "the sender's entropy bonus at the start", (0, 100))
    entropy_growth: float = flag(2.0, "the bonus ends this many times as large", (0, 100))
    cost_start_accuracy: float = flag(0.7, "running accuracy that starts the length cost", (0, 1))
    cost_deadline: float = flag(0.4, "share of the run after which it starts anyway", (0, 1))
    cost_ramp: float = flag(0.1, "share of the run over which it rises to α", (0, 1))
    input_init_std: float = flag(
        0.5, "spread of the sender's input weights; 0 for PyTorch's", (0, 10)
    )
    output_init_gain: float = flag(
        2.0, "spread of the sender's output weights × √hidden_size; 0 for PyTorch's", (0, 100)
    )
    eos_init_penalty: float = flag(3.0, "taken from the sender's first bias for EOS", (0, 100))
    update_gate_bias: float = flag(1.5, "added to both GRUs' first update-gate bias", (0, 10))
    symbol_init_gain: float = flag(3.0, "factor on both GRUs' first input weights", (0, 100))

    def __post_init__(self) -> None:
        super().__post_init__()
        if short := -self.batch_size % self.samples_per_meaning:
            raise InputError(
                f"--batch_size {self.batch_size} must be a multiple of --samples_per_meaning "
                f"{self.samples_per_meaning}; use {self.batch_size + short}, for instance"
            )
        self._check_batch(self.vocab_size, self.max_len)

    def world(self, **more: Any) -> World:
        return super().world(false_pairing=self.false_pairing, **more)


@dataclass(frozen=True, kw_only=True)
class LearnSettings(Settings):
    """Teach a receiver one of the paper's handcrafted languages."""

    game = "learn"
    title_flags = ("language",)
    usual_threads = 1  # its batches are too small to repay a second

    language: str = game_flag(MISSING, "the language to learn", choices=LANGUAGES)
    hidden_size: int = _default("hidden_size", 64)
    rounds_per_epoch: int = _default("rounds_per_epoch", 0)
    passes_per_epoch: int = _default("passes_per_epoch", 1)
    batch_size: int = _default("batch_size", 32)
    lr: float = _default("lr", 5e-4)
    lr_decay: float = _default("lr_decay", 0.0)
    weight_decay: float = _default("weight_decay", 0.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_batch(vocab_size=28, max_len=10)


GAMES: dict[str, type[Settings]] = {"play": PlaySettings, "learn": LearnSettings}


def _derived_defaults(values: dict[str, Any]) -> dict[str, Any]:
    """The defaults that depend on other settings."""
    derived: dict[str, Any] = {}
    subjects, verbs, lr = (values.get(name) for name in ("n_subjects", "n_verbs", "lr"))
    if isinstance(subjects, int) and isinstance(verbs, int):
        derived["n_meanings"] = min(PAPER_MEANINGS, (subjects * verbs) ** 2)
    if "receiver_lr" in values and isinstance(lr, int | float):
        derived["receiver_lr"] = lr * (1 if values.get("recipe") == "paper" else 2)
    if "length_cost" in values:
        derived["n_epochs"] = FAST_EPOCHS_WITH_COST if values["length_cost"] else FAST_EPOCHS
    return derived


def departures(game: str, values: dict[str, Any]) -> dict[str, Any]:
    """Those of a run's settings that are not what the defaults and its recipe would make them."""
    usual = {field.name: field.default for field in dataclasses.fields(GAMES[game])}
    usual |= _derived_defaults(values) | RECIPES.get(str(values.get("recipe")), {})
    return {name: value for name, value in values.items() if value != usual.get(name)}


def resolve(kind: type[Settings], given: dict[str, Any]) -> Any:
    """Settings from what was given, over the recipe, over the defaults."""
    values = RECIPES[given.get("recipe", "fast")].copy()
    if given.get("rounds_per_epoch"):  # either way to size an epoch displaces the other
        values["passes_per_epoch"] = 0
    if given.get("passes_per_epoch"):
        values["rounds_per_epoch"] = 0
    return kind(**values | given)


def from_config(config: dict[str, Any], path: Path) -> Any:
    """The settings that a config.json records."""
    try:
        kind = GAMES[config["game"]]
        return kind(**{name: config[name] for name in flags_of(kind)})
    except (KeyError, TypeError, InputError) as error:
        raise InputError(f"{path} is damaged ({error!r}); restore it") from error


def parse(game: str, params: list[str], program: str | None = None) -> Any:
    """The checked settings of `play` or `learn`, from the command line."""
    kind = GAMES[game]
    parser = Parser(prog=program, description=kind.__doc__)
    return resolve(kind, read_flags(kind, params, parser, RECIPES if game == "play" else {}))
