"""Is there a true anaphor? The one answer that every command shows, for sentences and stories."""

from dataclasses import dataclass

# From the strongest; docs/measures.md says what each means.
KINDS = (
    "proven",
    "general",
    "untested",
    "pointing",
    "fails",
    "unresolved",
    "misunderstood",
    "inconclusive",
    "none",
)
TRUE_KINDS = "proven", "general"
MARKED_KINDS = *TRUE_KINDS, "untested", "fails", "unresolved"  # there is a form or a gap


@dataclass(frozen=True)
class Answer:
    kind: str  # one of KINDS
    sentence: str

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"{self.kind!r:.40} is no kind of answer")

    @property
    def is_true(self) -> bool:
        return self.kind in TRUE_KINDS

    @property
    def is_anaphoric(self) -> bool:
        """Whether a form or a gap stands for a repeat, even if it fails a further test."""
        return self.kind in MARKED_KINDS
