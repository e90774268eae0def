"""Private keys, providers' tokens and passwords in URLs: finding them, and masking them in text."""

import re
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar, cast

from ontobus.support.placeholders import is_made_up_token, is_placeholder, is_without_key

# `risk-…` must not pass for `sk-…`, but a token may follow an escape such as `\n` or `%3D`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
_KEY_MARK = r"-----{} [A-Z0-9 ]{{0,40}}PRIVATE KEY(?: BLOCK)?-----"
_SHORTEST = 12
_MASK_START = "[redacted "

T = TypeVar("T")


class _Secret:
    """One kind of secret, and how to know it."""

    def __init__(
        self, clue: str, kind: str, pattern: str, is_harmless: Callable[[re.Match[str]], bool]
    ) -> None:
        self.clue = clue
        """What is cheap to look for. Most text needs no pattern compiled."""
        self.kind = kind
        self.pattern = pattern
        self.is_harmless = is_harmless
        """Whether a match only stands for such a secret, as in a manual."""


def _token(clue: str, kind: str, start: str) -> _Secret:
    """Return a token's kind. No unbounded part of its pattern can fail, so matching is linear."""
    pattern = rf"(?a){_START}{start}[\w-]*"
    return _Secret(clue, kind, pattern, lambda found: is_made_up_token(found[0].partition(clue)[2]))


def _password(clue: str, before: str, password: str) -> _Secret:
    pattern = f"(?P<kept>{before})(?P<password>{password})"
    return _Secret(clue, "password", pattern, lambda found: is_placeholder(found["password"]))


_BEGIN, _END = _KEY_MARK.format("BEGIN"), _KEY_MARK.format("END")
_KEY_BLOCK = rf"(?s){_BEGIN}(?P<inside>.*?)(?:(?P<end>{_END})|(?={_BEGIN})|\Z)"
# Digits after the colon are a port. A password may hold an @ or a / that should have been escaped.
_URL_USER = r"://[^\s/:\[\"]{0,256}:(?!\d*[/?#,;)\]>|'])"
_URL_PASSWORD = r"(?:(?!://)[^\s@\"])++(?:@[^\s/?#\"]{0,256})?(?=@)"

_REFUSED = (
    _Secret(
        "PRIVATE KEY",
        "private key",
        _KEY_BLOCK,
        lambda found: is_without_key(found["inside"], is_closed=bool(found["end"])),
    ),
    _token("AGE-SECRET-KEY-", "private key", "AGE-SECRET-KEY-1[A-Z0-9]{40}"),
    _token("AKIA", "AWS access key", "AKIA[A-Z0-9]{16}(?![A-Z0-9])"),
    _token("ASIA", "AWS access key", "ASIA(?![A-Z]{16})[A-Z2-7]{16}(?![A-Z0-9])"),
    *(_token(f"gh{kind}_", "GitHub token", f"gh{kind}_[A-Za-z0-9]{{20}}") for kind in "pousr"),
    _token("github_pat_", "GitHub token", "github_pat_[A-Za-z0-9]{20}"),
    _token("glpat-", "GitLab token", r"glpat-[\w-]{20}"),
    _token("xox", "Slack token", r"xox[abceprs]-\d[A-Za-z0-9-]{10}"),
    _token("xapp-", "Slack token", r"xapp-\d-[A-Za-z0-9-]{20}"),
    _token("hooks.slack", "Slack webhook", r"hooks\.slack\.com/services/T\w{6,14}/B\w{6,14}/\w{20}"),
    _token("sk-ant-", "Anthropic key", r"sk-ant-[\w-]{20}"),
    _token("sk-", "API key", r"sk-(?:[A-Za-z0-9]{20}|(?:proj|svcacct|admin|or-v1)-[\w-]{20})"),
    _token("k_live_", "Stripe key", "[sr]k_live_[A-Za-z0-9]{16}"),
    _token("k_test_", "Stripe key", "[sr]k_test_[A-Za-z0-9]{16}"),
    _token("whsec_", "webhook secret", "whsec_[A-Za-z0-9]{24}"),
    _token("AIza", "Google API key", r"AIza[\w-]{35}"),
    _token("ya29.", "Google token", r"ya29\.[\w-]{20}"),
    _token("GOCSPX-", "Google client secret", r"GOCSPX-[\w-]{20}"),
    _token("npm_", "npm token", "npm_[A-Za-z0-9]{30}"),
    _token("pypi-AgE", "PyPI token", r"pypi-AgE[\w-]{30}"),
    _token("hf_", "Hugging Face token", "hf_[A-Za-z0-9]{30}"),
    _token("gsk_", "Groq key", "gsk_[A-Za-z0-9]{40}"),
    _token("SG.", "SendGrid key", r"SG\.[\w-]{22}\.[\w-]{40}"),
    _token("dop_v1_", "DigitalOcean token", "dop_v1_[a-f0-9]{40}"),
    _token("shpat_", "Shopify token", "shpat_[a-fA-F0-9]{32}"),
)
_WARNED_OF = (
    *(
        _token(f"gl{kind}-", "GitLab token", rf"gl{kind}-[\w-]{{20}}(?:[\w-]{{0,300}}\.\w\w\.\w{{9}})?")
        for kind in ("rt", "rtr", "dt", "ptt", "oas", "cbt", "soat", "agent")
    ),
    _token("ABSK", "Amazon Bedrock key", "ABSK[A-Za-z0-9+/]{30}[A-Za-z0-9+/=]*"),
    _token("sk_prod_", "API key", "sk_prod_[A-Za-z0-9]{16}"),
    _token("ntn_", "Notion token", "ntn_[A-Za-z0-9]{20}"),
    *(_token(f"lin_{kind}_", "Linear key", f"lin_{kind}_[A-Za-z0-9]{{20}}") for kind in ("api", "oauth")),
    *(_token(f"hv{kind}.", "Vault token", rf"hv{kind}\.[\w-]{{20}}") for kind in "sbr"),
    _token("xai-", "xAI key", "xai-[A-Za-z0-9]{40}"),
    _token("pplx-", "Perplexity key", "pplx-[A-Za-z0-9]{40}"),
    _token("dckr_pat_", "Docker token", r"dckr_pat_[\w-]{20}"),
    _token("ATATT", "Atlassian token", r"ATATT[\w-]{40}[\w=-]*"),
    _token("sbp_", "Supabase token", "sbp_[a-f0-9]{40}"),
    _password("://", _URL_USER, _URL_PASSWORD),
    _password("password=", "[?&]password=", r"[^\s&#\"]+"),
)
"""0.1.0 stored these, so a write that holds one still passes."""


def find_secret(value: Any) -> str | None:
    """Return the kind of secret for which a value is refused, at any depth and in keys too."""
    return _first_kind(_REFUSED, value)


def secret_warning(value: Any, what: str) -> str | None:
    """Return the warning for a value that may be stored, but holds a secret. `what` names the value."""
    kind = _first_kind(_WARNED_OF, value)
    if kind is None:
        return None
    return (
        f"{redact(what)} holds a secret ({kind}), which is stored as it is; "
        "revoke it, and note only where the new one is kept"
    )


def redact(text: str) -> str:
    """The text with each private key, well-known token and URL's password masked, so that it can be stored.

    A key with no end line is masked to the end of the text. Placeholders are left as they are.
    """
    once = _masked(text)
    # Masking shortens the text, which can bring a key within reach of its first line.
    return once if once == text else _masked(once)


def masked(value: T) -> T:
    """Return a JSON value with a mask for each secret that `find_secret` finds: the same object if none."""
    kind = find_secret(value) if isinstance(value, dict | list) or _is_long_text(value) else None
    if kind is None:
        return value
    hidden: Any
    if isinstance(value, dict):
        hidden = {masked(name): masked(item) for name, item in value.items()}
    elif isinstance(value, list):
        hidden = value if any(map(_leaves_key_open, value)) else list(map(masked, value))
    else:
        hidden = _masked(str(value), _REFUSED)
    # A private key may be spread over several texts, as the lines of a file are.
    return cast(T, _all_masked(hidden, kind) if find_secret(hidden) else hidden)


def holds_mask(value: Any) -> bool:
    return _MASK_START in _long_texts(value)


def secrets_edition() -> str:
    """Return a checksum of what counts as a secret, for whatever remembers the results of `find_secret`."""
    return f"{zlib.crc32(''.join(secret.pattern for secret in _REFUSED).encode()):08x}"


def _is_long_text(value: Any) -> bool:
    return isinstance(value, str) and len(value) >= _SHORTEST


def _leaves_key_open(item: Any) -> bool:
    return isinstance(item, str) and len(re.findall(_BEGIN, item)) > len(re.findall(_END, item))


def _all_masked(value: Any, kind: str) -> Any:
    if isinstance(value, dict):
        return {name: _all_masked(item, kind) for name, item in value.items()}
    if isinstance(value, list):
        return [_all_masked(item, kind) for item in value]
    return f"{_MASK_START}{kind}]" if _is_long_text(value) else value


def _first_kind(secrets: Iterable[_Secret], value: Any) -> str | None:
    text = _long_texts(value)
    if text:
        for secret in secrets:
            if secret.clue in text and not all(map(secret.is_harmless, re.finditer(secret.pattern, text))):
                return secret.kind
    return None


def _masked(text: str, secrets: Iterable[_Secret] = (*_REFUSED, *_WARNED_OF)) -> str:
    for secret in secrets:
        if secret.clue in text:
            text = re.sub(secret.pattern, partial(_mask, secret), text)
    return text


def _mask(secret: _Secret, found: re.Match[str]) -> str:
    if secret.is_harmless(found):
        return found[0]
    return f"{found.groupdict().get('kept', '')}{_MASK_START}{secret.kind}]"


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
