"""strTM+'s settings."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from topicweft.errors import SettingsError
from topicweft.models.records import record
from topicweft.models.sentence_labels import OTHER, label_key
from topicweft.models.settings import PseudoCount
from topicweft.models.structure.settings import StructureSettings
from topicweft.text.vectors import MINILM

Weight = Annotated[float, Field(ge=0, le=1000)]


@record
class StrTMPlusSettings(StructureSettings):
    """Each departure from strTM is a setting, so that an experiment can switch it off.

    n_topics: Not counting NULL. None means one for each label or seeded name, or else 8. With seed words and no labels,
        `other` takes the sentences that no seed fits. It is added, or else it is the only free topic.
    seed_words: Topic names, each with words, phrases or patterns such as "deliver*" that mark it; with an encoder, also
        sentences that describe it. A name with none is its own seed. A name that is a label steers that label's topic.
    pi: The share of terms that come from the topic.
    document_weight: The share that come from the other sentences, which absorbs the document's subject.
    clues: Also use word pairs, first words, numbers, addresses, punctuation and length.
    emission_weight: The power on a sentence's likelihood. Below 1 it allows for terms that say the same thing.
    leave_one_out: While fitting, judge each sentence by topics that lack its own counts.
    end_state: Learn which topics end a document.
    position_start: Start free topic k from the k-th stretch of every document, and not at random.
    contrast_start: Start a label's topic from the terms that documents without the label lack.
    restrict_to_labels: A labelled document may use no other label's topic.
    require_labels: A labelled document must use each of its labels (the five rarest, if it has more).
    null_weight: The factor on each sentence that a labelled document gives to NULL.
    unlabelled_weight: How much the terms of an unlabelled document count, where other documents have labels.
    encoder: "minilm" or a folder with an ONNX model, to use sentence vectors too. It needs `topicweft[embeddings]`.
    place_weight: In ordering, the weight of a regression that tells a sentence's place from its terms.
    cohesion_weight: In ordering, the weight of the words that neighbours share.
    precedence_weight: In ordering, the weight of a regression that tells which of two sentences comes first. At 0,
        `order` gives the likeliest order, and not the sentences by their mean places.
    check_order: Keep the transitions only if they tell the order of held-out documents from a shuffled one.
    eta: Extra counts for each transition.
    gamma: Extra counts for each term, on average; they are spread like the background.
    momentum: With no labels, seed words or encoder, each pass goes on by this share of its step, to converge sooner.
    tol: Stop when three passes in a row change the objective by less than this for each sentence, or when a pass
        moves under three times this share of the sentences to other topics.
    """

    method: ClassVar[str] = "strtm-plus"
    takes_shards: ClassVar[bool] = True

    stop_words: str | Path | list[str] | None = "none"
    tidy_words: bool = True
    pi: Annotated[float, Field(ge=0.01, le=0.99)] = 0.45
    document_weight: Annotated[float, Field(ge=0, lt=1)] = 0.25
    clues: bool = True
    emission_weight: Annotated[float, Field(gt=0, le=1)] = 0.45
    leave_one_out: bool = True
    end_state: bool = True
    position_start: bool = True
    contrast_start: bool = True
    restrict_to_labels: bool = True
    require_labels: bool = True
    null_weight: Annotated[float, Field(gt=0, le=1)] = 0.1
    unlabelled_weight: Annotated[float, Field(gt=0, le=1)] = 0.2
    encoder: str | Path | None = None
    place_weight: Weight = 1.25
    cohesion_weight: Weight = 3.0
    precedence_weight: Weight = 1.5
    check_order: bool = True
    eta: PseudoCount = 0.1
    gamma: PseudoCount = 0.1
    momentum: Annotated[float, Field(ge=0, le=0.9)] = 0.8
    tol: Annotated[float, Field(ge=0)] = 1e-3

    def given_names(self, labels: list[str]) -> list[str]:
        names = super().given_names(labels)
        is_one_left = self.count_topics(labels) == len(names) + 1 and not self.null_topic
        return [*names, OTHER] if is_one_left and names and not labels and OTHER not in map(label_key, names) else names

    def count_topics(self, labels: list[str]) -> int:
        if labels or not self.seed_words:
            return super().count_topics(labels)
        n_topics = StructureSettings.count_topics(replace(self, n_topics=self.n_topics or len(self.seed_words)), labels)
        return n_topics + (n_topics == len(self.seed_words) and OTHER not in map(label_key, self.seed_words))

    def as_saved(self) -> dict[str, Any]:
        if self.encoder is None or self.encoder == MINILM:
            return super().as_saved()
        return super().as_saved() | {"encoder": str(Path(self.encoder).expanduser().resolve())}  # found from any folder

    def idle(self) -> dict[str, str]:
        idle = super().idle()
        if not self.null_topic:
            idle["null_weight"] = "null_topic"
        if self.seed_words or self.encoder:
            idle["momentum"] = "leaving out seed_words and encoder"
        return idle

    def _check(self) -> None:
        super()._check()
        if self.pi + self.document_weight > 0.99:
            raise SettingsError(f"{self.method}: pi + document_weight must be at most 0.99, to leave a background")
