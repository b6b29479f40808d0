"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Frozen settings. The docstring under a field is its entry in the reference."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        # YAML reads a column or class named 2019 as a number.
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )
