import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobus.support.secrets import find_secret, redact

# Joined here, so that no scanner finds a token in this file.
BODY = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6uX9a"
BEGIN, END = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
SECRETS = [
    *(
        prefix + BODY
        for prefix in ["ghp_", "gho_", "github_pat_", "glpat-", "sk-", "sk-proj-", "sk-ant-api03-"]
    ),
    *(prefix + BODY for prefix in ["sk_live_", "xoxb-1234-", "AIza", "ya29.", "npm_", "hf_"]),
    "AKIA" + "ABCDEFGH23456723",
    f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n{BODY}\n{END}",
]


@pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret[:8])
def test_a_secret_is_found_anywhere_and_masked_whole(secret):
    kind = find_secret({"a": [1, {"b": f"key={secret};"}]})
    assert kind and kind == find_secret({secret: None}) == find_secret(f"line\\n{secret}")
    assert redact(f"Use {secret}, please") == f"Use [redacted {kind}], please"


@pytest.mark.parametrize(
    "text",
    [
        "task_0123456789abcdef0123456789abcdef",
        "risk-assessment-for-the-third-quarter",
        "task-0123456789abcdef0123456789abcdef",
        "task_test_0123456789abcdef",
        "sk-learn-pipeline-for-the-new-model",
        "npm_config_registry_setting_for_the_build",
        "ASIAPACIFICMARKETING",
        "-----BEGIN PUBLIC KEY-----",
        "xoxo-see-you-all-next-week",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert find_secret(text) is None and redact(text) == text


@pytest.mark.parametrize("piece", ["sk-", "-----BEGIN PRIVATE KEY ", "SG.", "AKIA", BEGIN])
def test_a_megabyte_of_near_misses_ends(piece):
    assert find_secret(redact(piece * (1_000_000 // len(piece)))) is None


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*SECRETS, BEGIN, END, BODY, "sk-", "SG.", ".", "-", " ", "\\n", "%3D", "é"]))
)
def test_redacted_text_holds_no_secret(pieces):
    assert find_secret(redact("".join(pieces))) is None
