"""Write config.schema.yaml from kotilo.study.Study. Run it after changing a setting.

The schema is for editors and for the workflow catalogue. A run checks its study with
the model itself, which also knows the methods and gives better advice.
"""

from pathlib import Path

import yaml
from pydantic.json_schema import GenerateJsonSchema

from kotilo.study.settings import Study

FILE = Path(__file__).with_name("config.schema.yaml")


class WithShortForms(GenerateJsonSchema):
    def function_before_schema(self, schema):
        """A setting takes its full form, and the short ones that it declares."""
        full = self.generate_inner(schema["schema"])
        short = schema.get("json_schema_input_schema")
        return {"anyOf": [full, self.generate_inner(short)]} if short else full

    def str_schema(self, schema):
        # YAML reads a column or class named 2019 as a number.
        kinds = "string" if "pattern" in schema else ["string", "number"]
        return super().str_schema(schema) | {"type": kinds}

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
