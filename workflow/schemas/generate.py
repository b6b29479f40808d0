"""Write config.schema.yaml from kotilo.study.Study. Run it after changing a setting.

The schema is for editors and for the workflow catalogue. A run checks its study with
the model itself, which also knows the methods and gives better advice.
"""

from pathlib import Path

import yaml
from pydantic.json_schema import GenerateJsonSchema

from kotilo.data.tables.settings import SEPARATOR_WORDS
from kotilo.study.settings import Study

FILE = Path(__file__).with_name("config.schema.yaml")

NOTHING = {"type": "null"}
TEXT = {"type": "string"}
# YAML reads a column or class named 2019 as a number.
NAME = {"type": ["string", "number"]}
NAMES = {"type": "array", "items": NAME}


def words(*given):
    """Return the schema of these words, in any letter case."""
    patterns = (
        "".join(f"[{c}{c.upper()}]" if c.isalpha() else f"\\{c}" for c in word)
        for word in given
    )
    return TEXT | {"pattern": f"^({'|'.join(patterns)})$"}


def entries(schema):
    """Names alone, or headings with nothing under them."""
    entry = {"anyOf": [schema["additionalProperties"], NOTHING]}
    mapping = schema | {"additionalProperties": entry}
    listed = {"type": "array", "items": {"anyOf": [TEXT, mapping]}, "minItems": 1}
    return [mapping, listed, TEXT]


def members(schema):
    return [
        schema | {"additionalProperties": {"anyOf": [NAMES, NAME, NOTHING]}},
        NOTHING,
    ]


def heading(schema):
    # Of a section that can be turned off, the schema itself allows false.
    return [schema, {"enum": [None, True]}]


# By validator: from the schema of the full form, those of every form that it takes.
SHORT_FORMS = {
    "_keys_are_known": lambda full: [full],
    "_heading_alone_means_defaults": heading,
    "_no_sweeps": lambda full: [full, {"enum": [None, False, []]}],
    "_names_alone_mean_defaults": entries,
    "_bare_list_is_columns": lambda full: [full, NAMES | {"minItems": 1}],
    "_bare_name_is_a_method": lambda full: [full, TEXT],
    "as_list": lambda full: [full, NAME],
    "expand": lambda full: [full, TEXT | {"pattern": r"^\d+ *(\.\.|:) *\d+$"}],
    "_separator_in_words": lambda full: [full, words(*SEPARATOR_WORDS)],
    "_decimal_in_words": lambda full: [full, words("point", "dot", "comma")],
    "_one_file_is_a_list": lambda full: [full, TEXT, NOTHING],
    "_one_word_is_a_list": lambda full: [full, NAME, NOTHING],
    "_one_name_is_a_list": lambda full: [full, NAME, NOTHING],
    "_one_stand_in_is_a_list": lambda full: [full, NAME],
    "_one_member_is_a_list": members,
}


class WithShortForms(GenerateJsonSchema):
    def function_before_schema(self, schema):
        name = schema["function"]["function"].__name__
        if name not in SHORT_FORMS:
            raise LookupError(f"Add the forms that {name} takes to SHORT_FORMS.")
        forms = SHORT_FORMS[name](self.generate_inner(schema["schema"]))
        return {"anyOf": forms} if len(forms) > 1 else forms[0]

    def model_schema(self, schema):
        found = super().model_schema(schema)
        if "anyOf" in found:  # This is meant for the full form, which has the keys.
            found["anyOf"][0]["additionalProperties"] = found.pop(
                "additionalProperties"
            )
        return found

    def str_schema(self, schema):
        return super().str_schema(schema) | NAME

    def field_title_should_be_set(self, schema):
        return False


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True

    def represent_text(self, text):
        return self.represent_str(text.replace("\n", " "))


_Dumper.add_representer(str, _Dumper.represent_text)


def schema_text():
    schema = Study.model_json_schema(schema_generator=WithShortForms)
    schema = {"$schema": WithShortForms.schema_dialect} | schema
    text = yaml.dump(schema, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return f"# Written by generate.py from kotilo.study.Study.\n{text}"


if __name__ == "__main__":
    FILE.write_text(schema_text(), "utf-8")
