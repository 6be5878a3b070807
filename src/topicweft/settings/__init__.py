"""Settings that the library and the workflow's config share."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, StringConstraints

# A name that becomes part of a path and a wildcard.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]


def _distinct(values: list) -> list:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice")
    return values


Names = Annotated[list[Name], AfterValidator(_distinct)]
Seeds = Annotated[list[NonNegativeInt], Field(min_length=1), AfterValidator(_distinct)]
Grid = dict[str, Annotated[list[float], Field(min_length=1)]]


class Section(BaseModel):
    """An unknown key is an error. A field's docstring is its line in the docs."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
