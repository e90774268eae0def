import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobus.contracts.contract import KEYS, Subscription, contract_as_declared
from ontobus.contracts.model import ContractModel
from ontobus.contracts.reader import parse_skill_file, read_skill_file
from ontobus.contracts.skillfile import skill_file_from_cache
from ontobus.contracts.tidy import is_tidy, tidy_contract
from ontobus.contracts.validation import unknown_keys, validate
from ontobus.support.yamltext import Document
from tests.helpers import SAMPLES

SAMPLE_FILES = [path.read_bytes() for path in sorted((SAMPLES / "skills").rglob("*.md"))]


def read(frontmatter):
    return parse_skill_file(f"---\n{frontmatter}\n---\n".encode(), "SKILL.md", "folder")


@pytest.mark.parametrize(
    "frontmatter",
    [
        "ontology: {reads: 'Tree, Bee Hive', writes: Harvest, preconditions: Tree.row must exist}",
        "ontology:\n  reads: [Tree, tree, Bee Hive]\n  writes: [Harvest]\n"
        "  preconditions: [Tree.row must exist]\n  postconditions:\n  subscribes:",
        'metadata: {ontology: \'{"reads": ["Tree", "Bee Hive"], "writes": ["Harvest"],'
        ' "preconditions": ["Tree.row must exist"]}\'}',
        "metadata:\n  ontology.reads: Tree, Bee Hive\n  ontology.writes: '[Harvest]'\n"
        "  ontology.preconditions: |\n    - Tree.row must exist",
    ],
)
def test_each_spelling_gives_the_same_contract(frontmatter):
    file = read(frontmatter)
    assert file.findings == ()
    assert contract_as_declared(file.contract) == {
        "reads": ["Tree", "Bee Hive"],
        "writes": ["Harvest"],
        "preconditions": ["Tree.row must exist"],
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(encoding, newline):
    text = "---\nname: a\nontology:\n  reads: [Café]\n---".replace("\n", newline)
    contract = parse_skill_file(text.encode(encoding), "SKILL.md", "a").contract
    assert (contract.reads, contract.line_of("reads")) == (("Café",), 4)


def test_a_stray_byte_in_the_body_leaves_the_contract_alone():
    file = parse_skill_file("---\nontology: {reads: [Café]}\n---\n".encode() + b"\xe9\n", "SKILL.md", "a")
    assert file.contract.reads == ("Café",)
    assert [(finding.rule, finding.line) for finding in file.findings] == [("not-utf8", 4)]


def test_a_huge_body_is_no_fault(tmp_path):
    (tmp_path / "SKILL.md").write_text("---\nontology: {reads: [Tree]}\n---\n" + "果" * 1_000_000)
    file = read_skill_file(str(tmp_path / "SKILL.md"), "SKILL.md")
    assert (file.contract.reads, file.findings) == (("Tree",), ())


def test_lines_inside_a_block_string_are_the_files_lines():
    contract = read(
        "name: a\nmetadata:\n  ontology: |\n    reads: [Task]\n    preconditions:\n      - The sun is up\n"
        "    subscribes:\n      - {type: Task, run: [sleep, 1], timeout: 5s}"
    ).contract
    assert contract.line_of("reads") == 5
    assert contract.preconditions == (("The sun is up", False, 7),)
    assert contract.subscribes == (
        Subscription("Task", ("created",), {}, run=("sleep", "1"), timeout=5, line=9),
    )


def test_no_subscriptions_differs_from_none_given():
    assert read("ontology: {reads: [A]}").contract.subscribes is None
    assert read("ontology: {reads: [A], subscribes: []}").contract.subscribes == ()


def test_two_forms_must_agree():
    assert read("ontology: {reads: [A, B]}\nmetadata: {ontology.reads: B A}").contract
    file = read("ontology: {reads: [A, B]}\nmetadata: {ontology.reads: B}")
    assert (file.contract, file.fault.line) == (None, 3)
    assert "differs" in file.fault.message


@pytest.mark.parametrize(
    ("contract", "expected"),
    [
        ("", "not a mapping"),
        ("{reads: [*]}", "write * in quotes"),
        ("{reads: [[A]]}", "reads[0] must be text, not a list"),
        ("{reads: ['Task*']}", "pattern"),
        ("{writes: [Task.]}", "Type or Type.property"),
        ("{writes: [Task], preconditions: [Note: be kind]}", "put it in quotes"),
        (
            "{writes: [Task], preconditions: [Person.email must exist]}",
            "Person, which is outside the contract",
        ),
        (f"{{preconditions: [{'a' * 1001}]}}", "1,000 characters"),
        ("{subscribes: [{events: [created]}]}", "type is required"),
        ("{subscribes: [{type: A, events: [made]}]}", "'created'"),
        ("{subscribes: [{type: A, handler: a.py}]}", "FILE.py:FUNCTION"),
        ("{subscribes: [{type: A, handler: '../b/a.py:f'}]}", "inside the skill's folder"),
        ("{subscribes: [{type: A, handler: '/a.py:f'}]}", "inside the skill's folder"),
        ("{subscribes: [{type: A, handler: 'a.py:f', run: [sh]}]}", "both handler and run"),
        ("{subscribes: [{type: A, run: node a.js}]}", "no shell"),
        ("{subscribes: [{type: A, start: yesterday}]}", "ISO 8601"),
        ("{subscribes: [{type: A, where: {status:done}}]}", "a space after each colon"),
        ("{subscribes: [{type: A, attempts: 0}]}", "attempts must be greater"),
        ("{subscribes: [{type: A, timeout: nan}]}", "timeout must be"),
    ],
)
def test_a_broken_contract_says_why_and_grants_nothing(contract, expected):
    file = read(f"name: a\nontology: {contract}")
    assert (file.name, file.contract, file.fault.line) == ("a", None, 3)
    assert expected in file.fault.message


@pytest.mark.parametrize(
    ("frontmatter", "expected"),
    [
        ("ontology: {raeds: [A]}", "did you mean reads?"),
        ("ontology: {subscribes: [{type: A, wher: {}}]}", "did you mean where?"),
        ("metadata:\n  ontology: |\n    Read: [A]", "did you mean reads?"),
        (
            "ontology: {reads: [A], preconditions: [A.status is open, held or done]}",
            "only 'A.status is open'",
        ),
        ("ontology:\n  reads: [A]\n  preconditions:\n  - A.tag == issue #5", "starts a comment"),
    ],
)
def test_a_slip_warns(frontmatter, expected):
    (finding,) = read(frontmatter).findings
    assert finding.severity == "warning"
    assert expected in finding.message


@pytest.mark.parametrize(
    ("frontmatter", "place", "line"),
    [
        ("Ontology: {reads: [a]}", "Ontology.reads", 2),
        ("ontology.reads: a", "ontology.reads", 2),
        ("ontology: {reads: [Person]}\nwrites: [Task]", "writes", 3),
        ("metadata:\n  ontology: |\n  reads: Person, Task", "metadata.reads", 4),
        ("metadata:\n  ontology: |\n    reads: [Person]\n  writes: [Task]", "metadata.writes", 5),
        ('metadata: {"host": {"ontology": {"reads": ["Person"]}}}', "metadata.host.ontology.reads", 2),
        ("metadata:\n  ontolgy: |\n    reads:\n      - Person", "metadata.ontolgy", 3),
        ("metadata:\n  ontology:\n    - reads: [Person]", "metadata.ontology.reads", 4),
        ("metadata:\n  ontology_reads: Person", "metadata.ontology_reads", 3),
    ],
)
def test_rights_in_the_wrong_place_are_pointed_out(frontmatter, place, line):
    (finding,) = read(frontmatter).findings
    assert (finding.rule, finding.severity, finding.line) == ("unknown-key", "warning", line)
    assert finding.message.startswith(f"rights in {place} grant nothing")


@pytest.mark.parametrize(
    "frontmatter",
    [
        "ontology: {reads: [A]}\npermissions: {reads: [notes/, README.md]}\nthreads: 2",
        "description: 'The ontology reads: Word, Excel'\nallowed-tools: Read, Write",
        "ontology: {reads: [A], preconditions: [A.x exists, A.y exists, The sun is up]}",
    ],
)
def test_what_only_looks_like_a_slip_is_left_alone(frontmatter):
    assert read(frontmatter).findings == ()


def test_a_folded_block_is_named_as_the_cause():
    file = read("metadata:\n  ontology: >\n    reads: [A]\n    writes: [B]")
    assert "open the block with |" in file.fault.message


def test_subscriptions_are_split_at_commas_as_rights_are():
    contract = read("ontology:\n  reads: A, B\n  subscribes: A, B").contract
    assert [subscription.type for subscription in contract.subscribes] == ["A", "B"]


def test_no_break_spaces_count_as_plain_ones_outside_words():
    file = read("ontology:\n  reads: [A, B C]".replace(" ", "\u00a0"))
    assert (file.contract.reads, file.findings[0].line) == (("A", "B\u00a0C"), 3)


def test_repair_never_swallows_a_contract():
    file = read("description: Good for: pears\n  ontology:\n    reads: [A]")
    assert "invalid YAML" in file.fault.message


@pytest.mark.parametrize(
    ("frontmatter", "limit"),
    [
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50)), "256 KiB"),
        ("description: " + "x" * 300_000, "256 KiB"),
        ("a: " + "[" * 100_000, "nesting"),
    ],
    ids=["alias bomb", "size", "depth"],
)
def test_limits_are_refused_by_name(frontmatter, limit):
    assert limit in read(frontmatter).fault.message


def assert_sound(data):
    file = parse_skill_file(data, "SKILL.md", "folder")
    assert file.name
    assert not (file.contract and file.fault)
    assert all(finding.line >= 1 and finding.path == "SKILL.md" for finding in file.findings)
    assert skill_file_from_cache(json.loads(json.dumps(file))) == file


PIECES = [
    piece.encode() for piece in [*"\n\t :-#[]{}\"'|>&*!%@`,?\\\0", "---\n", "<<", "&a", "*a", '"\\ud83c"']
]
EDITS = st.tuples(st.integers(0, 250), st.integers(0, 8), st.sampled_from(PIECES) | st.binary(max_size=4))


@settings(max_examples=400)
@given(st.sampled_from(SAMPLE_FILES), st.lists(EDITS, max_size=5))
def test_a_damaged_file_gives_a_result_or_a_finding(data, edits):
    for position, length, piece in edits:
        data = data[:position] + piece + data[position + length :]
    assert_sound(data)


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["Task", "a.py:f", "*"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*Subscription._fields, *KEYS]), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3))
def test_any_value_in_any_placement_gives_a_result_or_a_finding(contract):
    flat = {f"ontology.{key}": value for key, value in contract.items()}
    for frontmatter in (
        {"ontology": contract},
        {"metadata": {"ontology": json.dumps(contract)}},
        {"metadata": flat},
    ):
        assert_sound(f"---\n{json.dumps(frontmatter)}\n---\n".encode())


@pytest.mark.parametrize("opening", ["---", "\n  -----\t", "--- # a comment"])
@pytest.mark.parametrize("closing", ["---", "---- \n", "...\nbody\n---\n"])
def test_fences_as_people_write_them(opening, closing):
    file = parse_skill_file(f"{opening}\n\nontology: {{reads: [Tree]}}\n{closing}".encode(), "SKILL.md", "a")
    assert (file.contract.line_of("reads"), file.findings) == (opening.count("\n") + 3, ())


def test_the_short_cut_for_tidy_contracts_agrees_with_the_model():
    texts = ["Task", "task ", "Task.due", "Task.", "T*", "*", "", "A, B", "updated", "Task\n", "a" * 1001]
    texts += ["Task.due must exist", "a/b.py:f", "../b.py:f", "/b.py:f", "b.py:1", "b.js:f", "c:/b.py:f"]
    scalars = [*texts, None, True, 1, {}, {"status": "open"}, {"status:open": None}]
    values = [*scalars, [], *([value, value] for value in scalars)]
    contracts = [{key: value} for key, value in itertools.product([*KEYS, "other"], values)]
    contracts += [
        {"subscribes": [{"type": "Task", key: value}]}
        for key, value in itertools.product([*Subscription._fields, "other"], values)
    ]
    agreed = 0
    for contract in contracts:
        document = Document({"reads": ["Task"], **contract}, {("subscribes", 0): 7, ("reads",): 3})
        if is_tidy(document.data):
            quick = tidy_contract(document, "SKILL.md")
            model = validate(ContractModel, document, "SKILL.md", "the contract")
            assert (quick, list(unknown_keys(model))) == (model.plain(document, "SKILL.md"), [])
            agreed += 1
    assert agreed > 30
