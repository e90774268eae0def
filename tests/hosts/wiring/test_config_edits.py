"""Edits to hosts' configurations and to the policy, and their exact undoing."""

import json5
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobus.hosts.wiring import spans
from ontobus.hosts.wiring.document import Document
from ontobus.hosts.wiring.edits import Edits
from ontobus.hosts.wiring.policy import PolicyFile
from ontobus.hosts.wiring.record import Record
from ontobus.registry.policy.loading import load_policy
from ontobus.support.errors import InvalidInput
from ontobus.support.workspace import Workspace

GAPS = st.sampled_from(["", " ", "\n", "\n\t", "\r\n  ", " // a, } \n", "/* ] \n */", " /* ' */ ", "\n\n"])
SCALARS = st.sampled_from(["1", "+.5", "0xF", "null", '"a // b"', "'it\\'s }'", '"é\\\\"', '"x\\\ny"'])


@st.composite
def containers(draw, values, brackets):
    text = brackets[0] + draw(GAPS)
    items = draw(st.lists(values, max_size=3))
    for number, item in enumerate(items):
        if brackets == "{}":
            text += draw(st.sampled_from(["k%d", "'k%d'", '"\\u006b%d"'])) % number + draw(GAPS) + ":"
        text += item + draw(GAPS)
        if number < len(items) - 1 or draw(st.booleans()):
            text += "," + draw(GAPS)
    return text + brackets[1]


VALUES = st.recursive(SCALARS, lambda inner: containers(inner, "{}") | containers(inner, "[]"), max_leaves=4)


def edited(folder, name, record, kind, change):
    edits = Edits(Workspace(folder), record)
    file = PolicyFile(edits) if kind is PolicyFile else Document(edits, folder / name)
    change(file)
    file.save()
    return edits.read(folder / name)


@settings(max_examples=300)
@given(containers(VALUES, "{}"), st.sampled_from(["", "\ufeff", "// top\n"]))
def test_json5_is_changed_as_asked_and_comes_back_exactly(tmp_path_factory, text, start):
    folder, record = tmp_path_factory.getbasetemp(), Record()
    original, expected = (start + text).encode(), json5.loads(text)
    inner = expected.get("k0")
    added = [("new", "deep")]
    if isinstance(inner, list):
        added.append(("k0", len(inner)))
        inner.append("ours")
    elif isinstance(inner, dict):
        added.append(("k0", "more"))
        inner["more"] = "ours"

    def add(document):
        for keys in added:
            if isinstance(keys[1], int):
                document.append(keys[:1], "ours")
            else:
                document.put(keys, "ours")

    (folder / "config").write_bytes(original)
    changed = edited(folder, "config", record, Document, add)
    assert json5.loads(changed.decode("utf-8-sig")) == expected | {"new": {"deep": "ours"}}
    (folder / "config").write_bytes(changed)
    assert edited(folder, "config", record, Document, lambda one: list(map(one.remove, added))) == original


def test_an_addition_follows_the_layout():
    text = '{\r\n\t"a": 1, // why\r\n}'
    assert spans.insert(text, (), "b", [2]) == '{\r\n\t"a": 1, // why\r\n\t"b": [\r\n\t\t2\r\n\t],\r\n}'
    assert spans.insert("{a: [1]}", ("a",), None, "é") == '{a: [1, "é"]}'


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('["ours", "later"]', '["later"]'),
        ('[\n  "ours",\n  "later"\n]', '[\n  "later"\n]'),
        ('[ // why\n  "ours", "later"]', '[ // why\n  "later"]'),
        ('[ // why\n  "ours"]', "[ // why\n  ]"),
    ],
)
def test_what_the_user_added_after_ours_stays(text, left):
    assert spans.remove(text, (0,)) == left


@pytest.mark.parametrize(
    "original",
    [
        b"",
        b"# only a comment",
        b"{}\n",
        b'{"anonymous": "allow"}',
        b"\xef\xbb\xbfanonymous:    allow   # why\r\n\r\n\r\n",
        b"---\n  anonymous: allow\n...\n",
        b"# caf\xe9\nskills:\n- mine  # why\n\n# next\nobserve: [a,b]",
        b"skills:\n    -   'mine'",
        b"\xef\xbb\xbfskills: [ mine , ]\n",
        b"skills: []\n",
        b"skills:\r\n  - mine\nanonymous: allow\r\n",
        b"skills: mine # why\n",
        b"skills:\nanonymous: allow\n",
        b"anonymous: allow\rskills:\r  - mine\r",
        "skills:\r\n  - mine\r\n".encode("utf-16"),
    ],
)
def test_a_policy_gains_folders_and_comes_back_exactly(ws, original):
    record, workspace = Record(), Workspace(ws.root)
    folders = ["~/a/*/skills", "no", "b: #c, é"]
    ws.write("ontobus.yaml", original)
    before = load_policy(workspace).skills

    def change(step):
        ws.write("ontobus.yaml", edited(ws.root, "ontobus.yaml", record, PolicyFile, step))

    change(lambda policy: (policy.add_folders(folders), policy.observe()))
    assert load_policy(workspace).skills == (*before, *folders)
    assert load_policy(workspace).no_contract == "observe"
    change(lambda policy: (policy.stop_observing(), policy.remove_folders([])))
    assert workspace.policy.read_bytes() == original


def test_a_list_that_another_key_shares_is_not_changed(ws):
    text = "observe: &names [mine]\nskills: *names\n"
    assert yaml.safe_load(ws.write("ontobus.yaml", text).read_text())["skills"] == ["mine"]
    with pytest.raises(InvalidInput, match="no anchors"):
        edited(ws.root, "ontobus.yaml", Record(), PolicyFile, lambda policy: policy.add_folders(["more"]))
