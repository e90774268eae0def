"""Who wrote a mail: a person or a machine, and which person where a list has put itself in `From`."""

import re

from mail_headers import Address, Headers

_VIA = re.compile(r"(?P<person>.+?)(?:---)? \(?via\b ?(?P<list>.*?)\)?")
_ADDRESS_IN_ADDRESS = re.compile(r"([^=@]+)=([\w-]+(?:\.[\w-]+)+)@.+")
_DMARC_ALIAS = re.compile(r"(.+)=40(.+)@dmarc\..+")
_ORIGINAL_SENDER = ("x-original-from", "x-original-sender", "x-mailfrom")

_AUTOMATIC_HEADERS = ("x-autoreply", "x-autorespond", "x-failed-recipients", "x-jira-fingerprint")
_AUTOMATIC_SUBJECT = re.compile(r"(?i)(?:automatic reply|auto-?reply|out of office auto-?reply) ?:")
_MACHINE_ADDRESS = re.compile(
    r"(?:[^@]*[._+-])?(?:no[._-]?reply|do[._-]?not[._-]?reply)(?:[._+\d-][^@]*)?@"
    r"|(?:mailer-daemon|bounces?|notifications?|[^@]*newsletters?)(?:\+[^@]*)?@"
    r"|[^@]*@(?:bounces?|offers|newsletters?)\d*\.[\w-]+\."
)
_PUBLISHER_ADDRESS = re.compile(r"(?:news|marketing|offers|deals|promo\w*|info|hello|updates|digest)@")
_DISCUSSION_HEADERS = (
    "mailing-list",
    "x-mailing-list",
    "x-beenthere",
    "x-mailman-version",
    "x-listprocessor",
)
_CAMPAIGN_HEADERS = ("list-unsubscribe-post", "feedback-id", "x-campaign", "x-campaignid", "x-mc-user")
_LIST_OWNER = re.compile(r"\bowner-[^@ ]+@|-(?:owner|admin|bounces|request)[@+]")


def author(headers: Headers, sender: Address) -> Address:
    """Return who wrote the mail whose `From` is `sender`."""
    alias = _DMARC_ALIAS.fullmatch(sender.email)
    if alias:
        email = f"{alias[1]}@{alias[2]}"
        return Address(sender.name.replace(sender.email, email), email)
    via = _VIA.fullmatch(sender.name)
    list_addresses = _list_addresses(headers)
    if not via and sender.email not in list_addresses:
        return sender
    name = sender.name
    if via:
        name = via["person"].strip("'\" ") or name
    list_addresses.add(sender.email)

    stated = [address for header in _ORIGINAL_SENDER for address in headers.addresses(header)]
    namesakes = [address for address in headers.addresses("cc") if address.name == name]
    recipients = {address.email for address in headers.addresses("to") + headers.addresses("cc")}
    # A list may ask for replies at another of its addresses, or the author at someone else's.
    reply_to = [
        address
        for address in headers.addresses("reply-to")
        if address.name == name or (address.name == address.email and address.email not in recipients)
    ]
    for address in stated + reply_to + namesakes:
        if address.email not in list_addresses:
            return Address(name, address.email)
    embedded = _ADDRESS_IN_ADDRESS.fullmatch(sender.email)
    if embedded:
        return Address(name, f"{embedded[1]}@{embedded[2]}")
    return Address(name, sender.email, is_shared=name != sender.email)


def as_recipient(address: Address) -> Address:
    """Return the address under its list's name, if a reply has copied "Cy via Team" from a `From`."""
    via = _VIA.fullmatch(address.name)
    return Address(via["list"] or address.email, address.email) if via else address


def is_machine(headers: Headers, sender: Address) -> bool:
    """Whether a program sent the mail, or sent it to a crowd that can't answer. `sender` is its author."""
    if (
        re.split(r"[ ;(]", headers["auto-submitted"].lower())[0] not in ("", "no")
        or headers["precedence"].lower() == "auto_reply"
        or headers["content-type"].lower().startswith("multipart/report")
        or headers.has_any(*_AUTOMATIC_HEADERS)
        or _AUTOMATIC_SUBJECT.match(headers["subject"])
        or _MACHINE_ADDRESS.match(sender.email)
    ):
        return True
    is_for_many = headers["precedence"].lower() in ("bulk", "junk") or headers.has_any("list-unsubscribe")
    return is_for_many and not _is_discussion(headers, sender)


def _is_discussion(headers: Headers, sender: Address) -> bool:
    """Whether the mail came through a list to which people write. Newsletters have list headers too."""
    if headers.has_any("list-post"):
        return not headers["list-post"].upper().startswith("NO")
    if headers.has_any(*_DISCUSSION_HEADERS) or _LIST_OWNER.search(headers["sender"].lower()):
        return True
    if not headers.has_any("list-id"):
        return False
    is_campaign = headers.has_any(*_CAMPAIGN_HEADERS) or _PUBLISHER_ADDRESS.match(sender.email)
    return headers.has_any("in-reply-to") or not is_campaign


def _list_addresses(headers: Headers) -> set[str]:
    text = " ".join(headers[name] for name in ("list-post", "x-beenthere", "mailing-list", "x-mailing-list"))
    return set(re.findall(r"[\w.+-]{1,64}@[\w.-]{1,255}", text.lower()))
