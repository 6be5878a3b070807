"""Frozen records, which the stages of a fit take and return."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(eq_default=False, kw_only_default=True, frozen_default=True, field_specifiers=(field,))
def record(cls: Class) -> Class:
    """Records hold arrays, which can be neither compared nor usefully printed."""
    return dataclass(frozen=True, eq=False, repr=False, kw_only=True)(cls)  # type: ignore[return-value]
