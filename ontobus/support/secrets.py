"""Private keys and providers' tokens: finding them in a value, and masking them in text."""

import re
from typing import Any

# `risk-…` must not pass for `sk-…`, but a token may follow an escape such as `\n` or `%3D`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
_KEY_MARK = r"-----{} [A-Z0-9 ]{{0,40}}PRIVATE KEY(?: BLOCK)?-----"
_SHORTEST = 16


def _token(start: str, rest: str = r"[\w-]*") -> str:
    """Return a token's pattern. Only `rest` is unbounded, and it can't fail, so matching is linear."""
    return f"(?a){_START}{start}{rest}"


# A clue that is cheap to look for, the kind of secret, and its pattern. Most text needs no pattern compiled.
_SECRETS = (
    ("PRIVATE KEY", "private key", rf"(?s){_KEY_MARK.format('BEGIN')}.*?(?:{_KEY_MARK.format('END')}|\Z)"),
    ("AGE-SECRET-KEY-", "private key", _token("AGE-SECRET-KEY-1[A-Z0-9]{40}")),
    ("AKIA", "AWS access key", _token("AKIA[A-Z0-9]{16}(?![A-Z0-9])")),
    ("ASIA", "AWS access key", _token("ASIA(?![A-Z]{16})[A-Z2-7]{16}(?![A-Z0-9])")),
    *((f"gh{kind}_", "GitHub token", _token(f"gh{kind}_[A-Za-z0-9]{{20}}")) for kind in "pousr"),
    ("github_pat_", "GitHub token", _token("github_pat_[A-Za-z0-9]{20}")),
    ("glpat-", "GitLab token", _token(r"glpat-[\w-]{20}")),
    ("xox", "Slack token", _token(r"xox[abceprs]-\d[A-Za-z0-9-]{10}")),
    ("xapp-", "Slack token", _token(r"xapp-\d-[A-Za-z0-9-]{20}")),
    ("hooks.slack", "Slack webhook", _token(r"hooks\.slack\.com/services/T\w{6,14}/B\w{6,14}/\w{20}")),
    ("sk-ant-", "Anthropic key", _token(r"sk-ant-[\w-]{20}")),
    ("sk-", "API key", _token(r"sk-(?:[A-Za-z0-9]{20}|(?:proj|svcacct|admin|or-v1)-[\w-]{20})")),
    ("k_live_", "Stripe key", _token("[sr]k_live_[A-Za-z0-9]{16}")),
    ("k_test_", "Stripe key", _token("[sr]k_test_[A-Za-z0-9]{16}")),
    ("whsec_", "webhook secret", _token("whsec_[A-Za-z0-9]{24}")),
    ("AIza", "Google API key", _token(r"AIza[\w-]{35}")),
    ("ya29.", "Google token", _token(r"ya29\.[\w-]{20}")),
    ("GOCSPX-", "Google client secret", _token(r"GOCSPX-[\w-]{20}")),
    ("npm_", "npm token", _token("npm_[A-Za-z0-9]{30}")),
    ("pypi-AgE", "PyPI token", _token(r"pypi-AgE[\w-]{30}")),
    ("hf_", "Hugging Face token", _token("hf_[A-Za-z0-9]{30}")),
    ("gsk_", "Groq key", _token("gsk_[A-Za-z0-9]{40}")),
    ("SG.", "SendGrid key", _token(r"SG\.[\w-]{22}\.[\w-]{40}")),
    ("dop_v1_", "DigitalOcean token", _token("dop_v1_[a-f0-9]{40}")),
    ("shpat_", "Shopify token", _token("shpat_[a-fA-F0-9]{32}")),
)


def find_secret(value: Any) -> str | None:
    """The kind of secret that a value holds, at any depth and in keys too. Never the secret itself."""
    text = _long_texts(value)
    if text:
        for clue, kind, pattern in _SECRETS:
            if clue in text and re.search(pattern, text):
                return kind
    return None


def redact(text: str) -> str:
    """The text with each private key and well-known token masked, so that it can be stored.

    A key block with no end line is masked to the end of the text.
    """
    for clue, kind, pattern in _SECRETS:
        if clue in text:
            text = re.sub(pattern, f"[redacted {kind}]", text)
    return text


def _long_texts(value: Any) -> str:
    """Every text in a value that is long enough to hold a secret, one a line."""
    texts, pending = [], [value]
    for item in pending:
        if isinstance(item, str):
            if len(item) >= _SHORTEST:
                texts.append(item)
        elif isinstance(item, dict):
            pending += item
            pending += item.values()
        elif isinstance(item, (list, tuple)):
            pending += item
    return "\n".join(texts)
