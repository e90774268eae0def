"""The compiled built-in vocabulary, and the short cut for a schema that adds nothing to it."""

import pytest

from ontobus.graph.schema import STARTER_SCHEMA
from ontobus.graph.schema.builtin import COMPILED_FILE, builtin_alone
from ontobus.graph.schema.read_file import compiled_builtin, read_definitions


def test_the_compiled_vocabulary_is_that_of_builtin_yaml():
    assert COMPILED_FILE.read_text("utf-8") == compiled_builtin(), "run `make builtin-schema`"


@pytest.mark.parametrize(
    "text", ["", "\n# Zoë's\n", "extends: builtin", "#\n\nextends: builtin\n#", STARTER_SCHEMA]
)
def test_the_short_cut_agrees_with_the_reader(text):
    assert builtin_alone(text, "schema.yaml") == read_definitions(text, "schema.yaml")


@pytest.mark.parametrize(
    "text", ["extends: other", "extends: builtin\ntypes: {A: {}}", "# a\u2028types: 1", "#\0"]
)
def test_any_other_schema_is_left_to_the_reader(text):
    assert builtin_alone(text, "schema.yaml") is None
