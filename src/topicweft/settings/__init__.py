"""Settings that the library and the workflow's config share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

# A name that becomes part of a path and a wildcard.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]


class Section(BaseModel):
    """An unknown key is an error. A field's docstring is its line in the schema and in the docs."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
