import json

import pytest

from ontobus.registry.skills.registry import load_registry
from ontobus.support.workspace import Workspace
from tests.helpers import SAMPLES

EXPECTED = json.loads((SAMPLES / "skills/expected.json").read_text())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    registry = load_registry(Workspace(tmp_path_factory.mktemp("empty")), [str(SAMPLES / "skills")])
    prefix = f"{SAMPLES / 'skills'}/"
    return {found.file.removeprefix(prefix).rpartition("/")[0]: file for found, file in registry.scan.skills}


def test_every_sample_is_found(files):
    assert set(files) == set(EXPECTED)


@pytest.mark.parametrize("sample", EXPECTED)
def test_sample_gives_its_expected_result(files, sample):
    file, expected = files[sample], EXPECTED[sample]
    if "error" in expected:
        assert file.contract is None
        assert expected["error"] in file.fault.message
        assert file.fault.line >= 1
    elif "contract" in expected:
        assert file.contract is None
        assert [finding.rule for finding in file.findings] == (
            [expected["finding"]] if "finding" in expected else []
        )
    else:
        contract = file.contract
        assert file.fault is None
        assert file.name == expected["name"]
        assert (list(contract.reads), list(contract.writes)) == (expected["reads"], expected["writes"])
        assert len(contract.preconditions) == expected["preconditions"]
        assert len(contract.postconditions) == expected["postconditions"]


@pytest.mark.parametrize(
    ("sample", "rule", "line"),
    [
        ("control-character", "repaired-frontmatter", 3),
        ("description-colon", "repaired-frontmatter", 3),
        ("argument-hint-brackets", "repaired-frontmatter", 4),
        ("not-utf8", "not-utf8", 3),
        ("extra-key-enhanced-by", "unknown-key", 7),
        ("body-fence-own", "contract-in-body", 13),
        ("duplicate-key", "invalid-frontmatter", 7),
        ("tab-indent", "invalid-frontmatter", 5),
        ("text-before-frontmatter", "invalid-frontmatter", 2),
    ],
)
def test_a_finding_points_at_its_line(files, sample, rule, line):
    assert [(finding.rule, finding.line) for finding in files[sample].findings] == [(rule, line)]
