"""The `subjects` section of the config. Rule files import this, so it stays light."""

from typing import Annotated

from pydantic import Field

from topicweft.settings import Names, Section, Seeds


class SubjectSettings(Section):
    """How often a document lands in the topic of its subject."""

    corpora: Names = Field(default=[])
    """Corpora in which each document's one label is its subject. Of one with no labels, only agreement is measured."""
    documents: Annotated[int, Field(ge=50)] = 3000
    """The most documents that are fitted. A quarter as many are held out."""
    seeds: Seeds = Field(default=[0, 1, 2])
    """Each method is fitted once with each."""
    encoder: str | None = None
    """`minilm` or a folder, for the methods that read vectors. null leaves them out."""
