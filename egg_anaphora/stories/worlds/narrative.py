"""Stories told one mention at a time, by agents that remember the latest referents."""

from dataclasses import replace
from itertools import count, islice
from typing import TYPE_CHECKING

import numpy as np

from ...dataset import draw_splits
from ...errors import InputError
from ...flags import Values, flag
from ...language import Language
from ...roles import SPLITS
from ...runs.world import World, seed_flag, world
from ...sentences.worlds.coordination import first_words
from ...sentences.worlds.handcrafted import LANGUAGES
from .cards import Cast
from .chains import BIASES, Plot, chains_of
from .corpus import annotations_of, chains_in, split_texts
from .story_dataset import MENTION, Storybook, meanings_of

if TYPE_CHECKING:
    import pandas as pd

# Names take the classes in turn, and verbs the biases: none, to the subject, to the object.
NAMES = (
    "Mary John Ada Omar Lucy Ivan Nina Paul Rosa Theo Vera Hugo Iris Kofi Yuki Ben Amy Dev Cleo "
    "Finn Emma Hans Gita Jack Ines Leo Kate Noah Mia Raj Olga Sam Pia Tom Rita Uri Sara Vik Tess "
    "Will Una Yann Wen Zaid Zoe Carl Edna Eli"
)
VERBS = "greets amazes admires sees annoys thanks meets frightens blames"
MAX_NAMES, MAX_MENTIONS, MAX_CARDS = 500, 500_000, 3_000_000
MIN_POOL = 5  # names of a class, for the five parts of a matched story

_PLOT = tuple(Plot.__dataclass_fields__)
_MADE_UP = "n_subjects", "noun_classes", "n_stories", "n_clauses", "equal_names", *_PLOT
_AGENTS = dict(sender_agent="cards", receiver_agent="cards", hidden_size=64, embed_dim=16)
_PLAY = dict(
    _AGENTS,
    vocab_size=6,  # so that a name takes about three symbols
    max_len=5,
    length_cost=0.35,
    samples_per_meaning=2,  # in each of the sender's two ways
    batch_size=192,
    rounds_per_epoch=23_040,
    estimator="summed",
    n_epochs=10,
    lr=0.004,
    receiver_lr=0.004,
    lr_decay=0.4,
    weight_decay=0.02,
    receiver_decay_factor=1.0,
    adam_beta2=0.98,
    # With less of a bonus and of a cost, some seeds keep a mark for old referents before a pronoun.
    sender_entropy_coeff=0.7,
    entropy_growth=0.0,
    cost_start_accuracy=1.0,  # names come first, since a cost that starts early clips them
    cost_deadline=0.25,
    cost_ramp=0.25,
    input_init_std=0.0,
    eos_init_penalty=2.0,
    symbol_init_gain=2.0,
)


@world("narrative")
class Narrative(World):
    presets = {"play": _PLAY, "learn": dict(_AGENTS, speaker=True)}
    tells_mentions = True
    subject_name = "stories"

    n_subjects: int = flag(48, "names, wug names included", (MIN_POOL, MAX_NAMES))
    n_verbs: int = flag(
        9, "verbs, which favour nobody, the subject and the object in turn", (1, 500)
    )
    noun_classes: int = flag(2, "genders, which the agents see", (1, 16))
    wug_words: int = flag(4, "names that training never has", (0, 250))
    n_stories: int = flag(500, "stories, split 70 / 10 / 20", (10, 50_000))
    n_clauses: int = flag(30, "clauses in a story, each a subject and an object", (2, 200))
    given_subjects: float = flag(0.7, "share of subjects that were mentioned before", (0, 1))
    given_objects: float = flag(0.35, "share of objects that were mentioned before", (0, 1))
    recency: float = flag(
        0.4, "factor on a mention's chance of coming again, for each clause since", (0.05, 1)
    )
    subject_weight: float = flag(3.0, "factor on that chance if it was a subject", (0.01, 100))
    verb_bias: float = flag(
        3.0, "factor on its chance of being the next subject, if its verb favours it", (1, 100)
    )
    memory: int = flag(6, "referents that the agents remember, each on a card", (1, 64))
    role_blind: bool = flag(False, "cards don't tell whether a referent was a subject or an object")
    blur: float = flag(
        0.2, "the chance that the receiver has a card's distance, role, count or verb wrong", (0, 1)
    )
    cue: float = flag(
        0.5, "the chance that the receiver can rule out a card that is not the referent's", (0, 1)
    )
    forgetting: float = flag(
        0.0,
        "the receiver's chance of missing a card 2 clauses old; it is twice that at 3, three times "
        "at 5 and four times at 9",
        (0, 1),
    )
    one_way: bool = flag(False, "the sender always speaks in context, and so has no gate")
    choice_temperature: float = flag(
        0.15,
        "T: the higher, the more often the sender takes the costlier of its two ways",
        (0, 100),
        needs=("one_way", False),
    )
    combined_scores: bool = flag(
        False, "the receiver adds a name's score to its card's, instead of going by either"
    )
    equal_names: bool = flag(False, "the control: every name is equally likely to come next")
    data_seed: int = seed_flag()
    corpus: str | None = flag(
        None,
        "tell the texts of this corpus, a file or a folder, and be compared with its people; "
        "it implies --world narrative",
        metavar="PATH",
        brings_world=True,
    )

    def check(self) -> None:
        if self.corpus:
            if idle := [name for name in self._changed(*_MADE_UP) if name != "n_subjects"]:
                raise InputError(f"--{idle[0]} is for made-up stories, not --corpus; leave it out")
            return
        if (least := self.noun_classes * self.least_pool + self.wug_words) > self.n_subjects:
            raise InputError(
                f"--n_subjects {self.n_subjects} is too few: with --memory {self.memory}, each of "
                f"the --noun_classes needs {self.least_pool} names besides the --wug_words; use "
                f"{least} or more, or lower those"
            )
        if (size := 2 * self.n_clauses * self.n_stories) > MAX_MENTIONS:
            raise InputError(
                f"--n_stories and --n_clauses make {size:,} mentions, and the limit is "
                f"{MAX_MENTIONS:,}; lower one of them"
            )
        self._check_cards(size)
        if self.equal_names and (idle := self._changed(*_PLOT)):
            raise InputError(f"--{idle[0]} changes nothing with --equal_names; leave it out")

    def check_game(self, values: Values) -> None:
        for role in ("sender", "receiver"):
            if (name := values[f"{role}_agent"]) in ("generic", "attending"):
                raise InputError(f"--{role}_agent {name} can't read a story's cards; leave it out")
        if values.get("input_init_std"):
            raise InputError("--input_init_std is for agents that read sentences; leave it out")
        if values.get("language") in LANGUAGES or not values.get("speaker", True):
            raise InputError(
                "the narrative world teaches a speaker and a listener from a table of mentions; "
                "give --speaker, and such a table or a narrative run as --language"
            )

    @property
    def least_pool(self) -> int:
        """Names of a class: enough for every card, a newcomer, and a stand-in in the swap test."""
        return max(self.memory + 2, MIN_POOL)

    @property
    def plot(self) -> Plot:
        return Plot(**{name: getattr(self, name) for name in _PLOT})

    def dataset(self) -> Storybook:
        rng, shape = np.random.default_rng(self.data_seed), (self.n_stories, 2 * self.n_clauses)
        cast = self._made_up_cast(self.noun_classes)
        biases = rng.integers(self.n_verbs, size=(self.n_stories, self.n_clauses)) % len(BIASES)
        if self.equal_names:
            referents = rng.choice(np.flatnonzero(cast.is_trained), shape)
            chains, names = chains_of(referents, cast.classes[referents], biases), referents.ravel()
        else:
            referents = self.plot.draw_referents(biases, rng)
            drawn = rng.integers(self.noun_classes, size=shape)
            chains = chains_of(referents, np.take_along_axis(drawn, referents, axis=1), biases)
            names = cast.deal(chains, rng)
        splits = draw_splits(np.zeros(self.n_stories), rng)[chains.text]
        return self._book(cast, meanings_of(chains, names), splits)

    def dataset_of(self, source: Language) -> Storybook:
        """The source's own stories and names, of which the last are the wug names."""
        *_, noun_classes, _, names = source.meanings.T
        classes = np.append(0, np.arange(len(source.words) - 1) % (noun_classes.max() + 1))
        classes[names] = noun_classes
        cast = self._cast(tuple(source.words), classes)
        book = self._book(cast, source.meanings, np.asarray(source.splits))
        return replace(book, annotations=source.annotations)

    def source_of(self, mentions: "pd.DataFrame") -> Language:
        """A corpus's chains, with names dealt to them, whole texts held out, and no signals."""
        if len(mentions) > MAX_MENTIONS:
            raise InputError(
                f"--corpus has {len(mentions):,} mentions, and the limit is {MAX_MENTIONS:,}; "
                "give fewer texts"
            )
        self._check_cards(len(mentions))
        chains, splits = chains_in(mentions, {}), split_texts(mentions, self.data_seed)
        if empty := [split for split in reversed(SPLITS) if split not in splits]:
            raise InputError(
                f"--corpus has no text for the {empty[0]} split; whole texts are held out, so give "
                f"{len(SPLITS)} or more"
            )
        n_classes = chains.noun_class.max() + 1
        if (least := n_classes * self.least_pool + self.wug_words) > self.n_subjects:
            raise InputError(
                f"the {n_classes} classes of --corpus need {least} names; raise --n_subjects, "
                "lower --memory or merge classes"
            )
        cast = self._made_up_cast(n_classes)
        return Language(
            meanings_of(chains, cast.deal(chains, np.random.default_rng(self.data_seed))),
            np.zeros((len(chains), 1), dtype=int),
            cast.names,
            splits=splits[chains.text],
            notes=tuple(mentions.attrs["notes"]),
            roles=MENTION,
            annotations=annotations_of(mentions),
        )

    def with_splits(self, table: Language) -> Language:
        """A user's stories, with wug names added, and whole texts held out unless it has splits."""
        if self.corpus:
            raise InputError("--corpus is for play, and a table has its own stories; leave it out")
        if idle := self._changed(*_MADE_UP):
            raise InputError(f"--{idle[0]} is for made-up stories, not for a table; leave it out")
        texts, splits = table.meanings[:, 0], table.splits
        if splits is None:
            splits = draw_splits(np.zeros(texts.max() + 1), np.random.default_rng(self.data_seed))
            splits = splits[texts]
        if empty := [split for split in SPLITS if split not in splits]:
            raise InputError(f"the table has no text for the {empty[0]} split; add texts")
        unused = (f"Wug{number}" for number in count(1) if f"Wug{number}" not in table.words)
        table = replace(table, words=(*table.words, *islice(unused, self.wug_words)), splits=splits)
        if len(table.words) > 1 + MAX_NAMES:
            raise InputError(f"the table has over {MAX_NAMES} names; let its texts share names")
        if (fewest := min(map(len, self.dataset_of(table).cast.pools))) < self.least_pool:
            raise InputError(
                f"a class of the table has only {fewest} names, and --memory {self.memory} needs "
                f"{self.least_pool} in each; add names, merge classes or lower --memory"
            )
        self._check_cards(len(texts))
        return table

    def describe(self) -> str:
        if self.corpus:
            plot = "The stories are a corpus's chains of referents, without the people's forms."
        elif self.equal_names:
            plot = "It is a control, in which every name is equally likely to come next."
        else:
            plot = (
                f"An earlier mention's chance of coming again is weighted by {self.recency:g} for "
                f"each clause since, by {self.subject_weight:g} if it was a subject, and by "
                f"{self.verb_bias:g} if the last verb favours it."
            )
        lapses = "forgets nothing"
        if self.forgetting:
            lapses = (
                f"misses {self.forgetting:.0%} of those two clauses old, and more of older ones"
            )
        but = ", though not their roles" if self.role_blind else ""
        return (
            f"Stories are told one mention at a time. Both agents remember the last {self.memory} "
            f"referents{but}, and the listener {lapses}. {plot}"
        )

    def _changed(self, *flags: str) -> list[str]:
        return [name for name in flags if getattr(self, name) != getattr(Narrative, name)]

    def _check_cards(self, n_mentions: int) -> None:
        if n_mentions * self.memory > MAX_CARDS:
            raise InputError(
                f"{n_mentions:,} mentions times --memory {self.memory} is over the limit of "
                f"{MAX_CARDS:,} cards; lower --memory, or use fewer stories"
            )

    def _made_up_cast(self, n_classes: int) -> Cast:
        classes = np.arange(self.n_subjects) % n_classes
        return self._cast(("?", *first_words(self.n_subjects, NAMES)), np.append(0, classes))

    def _cast(self, names: tuple[str, ...], classes: np.ndarray) -> Cast:
        numbers = np.arange(len(names))
        return Cast(names, classes, (numbers > 0) & (numbers < len(names) - self.wug_words))

    def _book(self, cast: Cast, meanings: np.ndarray, splits: np.ndarray) -> Storybook:
        return Storybook(
            MENTION,
            tuple(cast.names),
            meanings,
            splits,
            cast=cast,
            verbs=first_words(self.n_verbs, VERBS),
            memory=self.memory,
            role_blind=self.role_blind,
            forgetting=self.forgetting,
            blur=self.blur,
            cue=self.cue,
        )
