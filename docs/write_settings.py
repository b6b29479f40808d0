"""Write settings.md from the typed settings: uv run python docs/write_settings.py"""

import json
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from kotilo.methods import lookup as methods
from kotilo.methods.registry import METHODS
from kotilo.selection import lookup as selections
from kotilo.selection.registry import SELECTIONS
from kotilo.study.settings import OPTIONAL, Study

Row = tuple[str, str, str]
"""A setting's key, default and meaning."""

PAGE = Path(__file__).with_name("settings.md")
INTRODUCTION = """\
# Settings

<!-- Written by write_settings.py from the typed settings. Edit their docstrings. -->

A study is a YAML file, run with `kotilo run study.yaml` or
`snakemake --cores 8 --configfile study.yaml`. `kotilo init` writes one to start from,
and `--set splits.folds=5` sets any key from the command line. Only `data` is needed:

```yaml
data: {path: snails.csv, label: Species}
methods:
  lda:                                     # a name alone means its defaults
  knn: {k: [1, 5, 9]}                      # a list, or 1..9, is tuned
  small: {method: network, hidden: 3}      # a method again, under another name
  boosting: {method: sklearn.ensemble.HistGradientBoostingClassifier, max_iter: 50}
variables:
  all:
  stepwise_lda:
  size: [Area, Major, Minor]
explore:                                   # a heading alone turns an analysis on
doubtful: false                            # and false turns one off
```

A relative input path is looked for beside the study, and then in the working folder.
`auto` is decided from your data. A value that is out of range is refused, with the
nearest valid one; the [schema](../workflow/schemas/config.schema.yaml) has the ranges.
Some keys are also options, such as `--repeats`, `--seed` and `measure`'s `--threshold`.
"""


def page() -> str:
    lines = [INTRODUCTION, "## The top level", "", *_table(_keys(Study))]
    for name, field in Study.model_fields.items():
        if section := _section(field.annotation):
            named = get_args(field.annotation)[:1] == (str,)
            state = ""
            if name in OPTIONAL:
                state = " On by default." if field.default else " Off by default."
            lines += _described(f"## {name}{'.NAME' * named}", section, state)
            for key, own in section.model_fields.items():
                if (inner := _section(own.annotation)) and not own.description:
                    lines += _described(f"### {name}.{key}", inner)
    for kind, section, lookup, names in [
        ("methods", "methods", methods, METHODS),
        ("selections", "variables", selections, SELECTIONS),
    ]:
        about = f"These go under `{section}`. [Methods](methods.md) describes each."
        models = {name: lookup.load(name).Settings for name in names}
        lines += [f"## Settings of the {kind}", "", about, "", *_table(_shared(models))]
    return "\n".join(lines)


def _section(annotation: Any) -> type[BaseModel] | None:
    for kind in (annotation, *get_args(annotation)):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return kind
    return None


def _described(heading: str, model: type[BaseModel], more: str = "") -> list[str]:
    about = textwrap.fill(" ".join((model.__doc__ or "").split()) + more, 88)
    return [heading, "", about, "", *_table(_keys(model))]


def _shared(models: dict[str, type[BaseModel]]) -> Iterator[Row]:
    """Give one row to a setting that several methods have in the same form."""
    owners = defaultdict(list)
    for name, model in models.items():
        for entry in _keys(model):
            owners[entry].append(name)
    for (key, default, meaning), names in owners.items():
        yield "`, `".join(f"{name}.{key}" for name in names), default, meaning


def _table(rows: Iterable[Row]) -> list[str]:
    lines = [f"| `{key}` | {default} | {meaning} |" for key, default, meaning in rows]
    return ["| Key | Default | Meaning |", "|---|---|---|", *lines, ""]


def _keys(model: type[BaseModel]) -> Iterator[Row]:
    # In this mode a setting shows its full form, not its short ones.
    schemas = model.model_json_schema(mode="serialization")
    for name, field in model.model_fields.items():
        if _section(field.annotation) and (model is Study or not field.description):
            continue
        default = "needed"
        if not field.is_required():
            value = to_jsonable_python(field.get_default(call_default_factory=True))
            default = "" if value is None else f"`{json.dumps(value)}`"
        meaning = " ".join(str(field.description).split())
        choices = [f"`{choice}`" for choice in _choices(schemas["properties"][name])]
        if not all(c in meaning + default.replace('"', "") for c in choices):
            meaning += f" Choices: {', '.join(choices)}."
        yield name, default, meaning


def _choices(schema: dict[str, Any]) -> list[str]:
    if "anyOf" in schema:
        return [choice for option in schema["anyOf"] for choice in _choices(option)]
    return schema.get("enum") or ([schema["const"]] if "const" in schema else [])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
