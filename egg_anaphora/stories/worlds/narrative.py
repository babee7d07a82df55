"""Stories told one mention at a time, by agents that remember the latest referents."""

from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...dataset import draw_splits, first_words
from ...display.wording import listed
from ...errors import InputError
from ...files.reading import Reading
from ...flags import flag
from ...language import Language
from ...roles import SPLITS
from ...runs.plan import Plan
from ...runs.settings import Settings
from ...runs.teachable import teachable
from ...runs.world import World, seed_flag, world
from ..measures.mentions import TEXT
from ..readers.mention_tables import read_told_stories
from .chains import BIASES, Plot, chains_of
from .corpus import annotations_of, chains_in, split_texts
from .defaults import CONDITIONAL_PRESETS, PRESETS, cannot_train_gate
from .memory import Cast
from .story_dataset import MENTION, StoryDataset, meanings_of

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
MAX_CARD_STATES = 50_000_000  # numbers in a batch's embedded cards; training holds some 15 copies
MIN_POOL = 5  # names of a class, for the five parts of a matched story

_PLOT = tuple(Plot.__dataclass_fields__)
_MADE_UP = "n_verbs", "noun_classes", "n_stories", "n_clauses", "equal_names", *_PLOT


@world("narrative")
class Narrative(World):
    presets = PRESETS
    conditional_presets = CONDITIONAL_PRESETS
    file_flag = "corpus"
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
        0.18,
        "the chance that the receiver has a card's distance, role, count or verb wrong",
        (0, 1),
        before=0.0,
    )
    cue: float = flag(
        0.5,
        "the chance that the receiver can rule out a card that is not the referent's",
        (0, 1),
        before=0.0,
    )
    forgetting: float = flag(
        0.0,
        "the receiver's chance of missing a card 2 clauses old; it is twice that at 3, three times "
        "at 5 and four times at 9",
        (0, 1),
    )
    one_way: bool = flag(
        False, "the sender always speaks in context, and so has no gate", shapes=True, before=True
    )
    choice_temperature: float = flag(
        0.15,
        "T: the higher, the more often the sender takes the costlier of its two ways",
        (0, 100),
    )
    combined_scores: bool = flag(
        False,
        "the receiver adds a name's score to its card's, instead of going by either",
        before=True,
    )
    class_init_std: float = flag(
        3.0,
        "initial spread of a class's embedding, beside a name's of 1",
        (0, 10),
        for_new_agents=True,
        before=0.2,
    )
    status_init_std: float = flag(
        0.25,  # with more, or a smaller class, many pairs share one pronoun between the classes
        "the same for each other part of a card",
        (0, 10),
        for_new_agents=True,
        before=0.33,
    )
    equal_names: bool = flag(False, "the control: every name is equally likely to come next")
    data_seed: int = seed_flag()
    corpus: str | None = flag(
        None,
        "tell the texts of this corpus, a file or a folder, and be compared with its people; "
        "it implies --world narrative",
        metavar="PATH",
    )

    def check(self) -> None:
        if self.corpus:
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

    def check_run(self, plan: Plan) -> None:
        settings = plan.settings
        for role, name in settings.agents().items():
            if name in ("generic", "attending"):
                raise InputError(f"--{role}_agent {name} can't read a story's cards; leave it out")
        if settings.game == "learn" and not (plan.source and "sender" in settings.agents()):
            raise InputError(
                "the narrative world teaches a sender and a receiver from a table of mentions; "
                "give --speaker, and such a table or a narrative run as --language"
            )
        if self.one_way:
            settings.refuse("choice_temperature", because="is for a sender with two ways to speak")
        elif cannot_train_gate(settings.values()):
            raise InputError(
                "a sender with two ways to speak learns only with --mode rf and --estimator "
                "summed; use those, or start from a run that has --one_way"
            )
        of_sentences = "input_init_std", "shared_embeddings", "uniqueness_top"
        settings.refuse(*of_sentences, because="is for sentences, not stories")
        if plan.source:
            settings.refuse(*_MADE_UP, because="is for made-up stories, not for a file's")
        if self.equal_names:
            settings.refuse(*_PLOT, because="changes nothing with --equal_names")
        if self.n_verbs == 1:
            settings.refuse("verb_bias", because="changes nothing, as the only verb favours nobody")
        if not self.given_subjects:
            settings.refuse("verb_bias", because="needs a --given_subjects above 0")
        if not (self.given_subjects or self.given_objects):
            settings.refuse("recency", "subject_weight", because="needs referents that come again")
        formula, size = "--memory × --hidden_size", self.memory * settings.hidden_size
        if settings.mode == "gs":  # the receiver then reads its cards at each step
            formula, size = f"{formula} × (--max_len + 1)", size * (plan.max_len + 1)
        plan.check_batch(formula, size, MAX_CARD_STATES)

    @property
    def least_pool(self) -> int:
        """Names of a class: enough for every card, a newcomer, and a stand-in in the swap test."""
        return max(self.memory + 2, MIN_POOL)

    def dataset(self) -> StoryDataset:
        rng, shape = np.random.default_rng(self.data_seed), (self.n_stories, 2 * self.n_clauses)
        cast = self._made_up_cast(self.noun_classes)
        biases = rng.integers(self.n_verbs, size=(self.n_stories, self.n_clauses)) % len(BIASES)
        if self.equal_names:
            referents = rng.choice(np.flatnonzero(cast.is_trained), shape)
            chains, names = chains_of(referents, cast.classes[referents], biases), referents.ravel()
        else:
            plot = Plot(**{name: getattr(self, name) for name in _PLOT})
            referents = plot.draw_referents(biases, rng)
            drawn = rng.integers(self.noun_classes, size=shape)
            chains = chains_of(referents, np.take_along_axis(drawn, referents, axis=1), biases)
            names = cast.deal(chains, rng)
        splits = draw_splits(np.zeros(self.n_stories), rng)[chains.text]
        return self._dataset(cast, meanings_of(chains, names), splits)

    def dataset_of(self, source: Language) -> StoryDataset:
        """The source's own stories and names, of which the last are the wug names."""
        *_, noun_classes, _, names = source.meanings.T
        classes = np.append(0, np.arange(len(source.words) - 1) % (noun_classes.max() + 1))
        classes[names] = noun_classes
        cast = self._cast(tuple(source.words), classes)
        dataset = self._dataset(cast, source.meanings, np.asarray(source.splits))
        return replace(dataset, annotations=source.annotations)

    def pack(self, dataset: StoryDataset) -> dict[str, Any]:
        own = dict(verbs=dataset.verbs, annotations=dataset.annotations)
        cast = dict(classes=dataset.cast.classes, is_trained=dataset.cast.is_trained)
        return super().pack(dataset) | own | cast

    def unpack(self, parts: dict[str, Any]) -> StoryDataset:
        cast = Cast(tuple(parts["words"]), parts["classes"], parts["is_trained"])
        dataset = self._dataset(cast, parts["meanings"], parts["splits"])
        return replace(dataset, verbs=parts["verbs"], annotations=parts["annotations"])

    def read_file(self, path: Path, settings: Settings, with_signals: bool) -> Language:
        columns = "role_columns", "meaning", "signal", "where"
        settings.refuse(*columns, because="is for a table of sentences, not stories")
        if not with_signals:
            from ..readers.corpus_files import read_corpus  # only a corpus needs pandas

            settings.refuse("keep_case", because="is not for a corpus")
            mentions, transcripts = read_corpus(path, settings.encoding)
            source = self.source_of(mentions)
            tested = mentions.loc[source.splits == "test", TEXT].drop_duplicates().to_numpy()
            return replace(source, transcripts=[transcripts.get(tuple(one)) for one in tested])
        settings.refuse("corpus", "n_subjects", because="is not for a table, which has its own")
        values = settings.values()
        reading = Reading(**{name: values[name] for name in Reading._fields if name in values})
        table = read_told_stories(path, reading, settings.encoding)
        if table.splits is not None:
            settings.refuse("data_seed", because=f"changes nothing, as {path} has its own splits")
        return self.with_splits(teachable(table, path, with_signals))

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
        roles = ", though not their roles" if self.role_blind else ""
        limits = [
            f"has {self.blur:.0%} of their details wrong" if self.blur else "",
            f"misses {self.forgetting:.0%} of those two clauses old" if self.forgetting else "",
            f"can rule out {self.cue:.0%} of those who are not meant" if self.cue else "",
        ]
        receiver = listed([*filter(None, limits)]) or "forgets nothing"
        sender = "always speaks in context" if self.one_way else "speaks in context or out of it"
        return (
            f"Stories are told one mention at a time. Both agents remember the last {self.memory} "
            f"referents{roles}. The receiver {receiver}, and the sender {sender}. {plot}"
        )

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

    def _dataset(self, cast: Cast, meanings: np.ndarray, splits: np.ndarray) -> StoryDataset:
        return StoryDataset(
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
