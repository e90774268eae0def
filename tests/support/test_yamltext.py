"""A syntax error in YAML comes with the fix for its real cause."""

import pytest

from ontobus.support.errors import InvalidInput
from ontobus.support.yamltext import parse_yaml


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("```yaml\nskills: [skills]\n```\n", "take out the ``` lines"),
        ('```json\n[{"op": "create"}]\n```\n', "take out the ``` lines"),
        ("skills: [skills]\nanonymous:\u00a0allow\ndeny: {}\n", "no-break space"),
        ("- op:\u00a0create\n  type: Note\n", "no-break space"),
        ("types:\n\u00a0\u00a0Café: {}\n  Hive: {}\n", "no-break space"),
        ("- op: create\n\ttype: Note\n", "not tabs"),
        ("types:\n\tCafé: {}\n", "not tabs"),
        ('// exported\n[\n  {"op": "create"}\n]\n', "// comment"),
        ("café: é\nreads: [*]\n", "write * in quotes"),
        ("owner: @ann\n", "starts with @"),
        ("title: Re: lunch\n", "holds a colon"),
        ("title: a\u00a0b: c\n", "holds a colon"),
        ("reads: [Task\nwrites: [Note]\n", "close the ["),
    ],
)
def test_the_fix_names_the_cause(text, fix):
    with pytest.raises(InvalidInput, match="invalid YAML") as caught:
        parse_yaml(text, path="file", limit=1000)
    assert fix in caught.value.fix
