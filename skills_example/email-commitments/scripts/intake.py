"""Takes in mail, wherever it comes from: sorts it, records it and keeps count."""

from collections import Counter
from datetime import date, datetime, timedelta
from enum import Enum

from mail_files import FolderLeftOut, Found
from mail_headers import masked
from mail_parts import BrokenMail, Mail, parse_mail
from output import printable, promise_line, say, warn
from promises import find_promises
from recording import Finding, Reading, is_before, record_mail, record_reading, sender_of, sent_at
from set_aside import SetAside

import ontobus

_OLD = timedelta(days=365)
_MOST_FOLDERS_NAMED = 10


class Outcome(Enum):
    NEW = "new"
    KNOWN = "already recorded"
    SKIPPED = "skipped"
    TOO_OLD = "too old"
    SET_ASIDE = "set aside"


class Intake:
    """The mail of one run. `reading` is BY_RULES, or WAITING for the model. A dry run has no skill."""

    def __init__(self, skill: ontobus.Connection | None, reading: Reading) -> None:
        self.skill = skill
        self.outcomes: Counter[Outcome] = Counter()
        self.promises = 0
        self._reading = reading
        self._left_out: Counter[str] = Counter()
        self._folders_left_out: list[str] = []
        self._has_told_of_old_mail = False

    def take(self, found: Found, since: date | None, account: str | None = None) -> Outcome:
        place, content = found
        try:
            if isinstance(content, BrokenMail):
                raise content
            outcome = self._sort(
                parse_mail(content) if isinstance(content, bytes) else content, since, account
            )
        except (BrokenMail, ontobus.SchemaViolation, ontobus.ConditionFailed) as error:
            warn(f"skipped {printable(place)}: {error}")
            outcome = Outcome.SKIPPED
        self.outcomes[outcome] += 1
        return outcome

    def take_waiting(self, account: str, since: date | None) -> None:
        """Have the rules read what was fetched from an account for the model, and is not fetched again."""
        if self.skill is None or self._reading is not Reading.BY_RULES:
            return
        for message in self.skill.query("Message", {"reading": Reading.WAITING.value, "account": account}):
            stored, sent = message.properties, sent_at(message)
            if is_before(sent, since):
                continue
            findings = _by_rules(stored["content"], sent, stored.get("subject", ""))
            if record_reading(self.skill, message.id, Reading.BY_RULES, findings):
                self.outcomes[Outcome.NEW] += 1
                self._tell_of(sender_of(self.skill, message).name, findings)

    def totals(self) -> str:
        counted = (Outcome.NEW, Outcome.KNOWN, Outcome.SKIPPED)
        return "mails: " + ", ".join(f"{self.outcomes[outcome]} {outcome.value}" for outcome in counted)

    def left_out_lines(self) -> list[str]:
        lines = []
        if self._left_out:
            lines.append("left out: " + ", ".join(f"{count} {why}" for why, count in self._left_out.items()))
        if self._folders_left_out:
            names = list(dict.fromkeys(map(printable, self._folders_left_out)))
            if len(names) > _MOST_FOLDERS_NAMED:
                names[_MOST_FOLDERS_NAMED:] = [f"and {len(names) - _MOST_FOLDERS_NAMED} more"]
            lines.append(f"folders left out (name one to read it): {', '.join(names)}")
        return lines

    def _sort(
        self, mail: Mail | SetAside | FolderLeftOut, since: date | None, account: str | None
    ) -> Outcome:
        if isinstance(mail, FolderLeftOut):
            self._folders_left_out.append(mail.name)
            return Outcome.SET_ASIDE
        if isinstance(mail, SetAside):
            self._left_out[mail.value] += 1
            return Outcome.SET_ASIDE
        if is_before(mail.sent, since):
            self._left_out[f"from before {since}"] += 1
            return Outcome.TOO_OLD

        reading, findings = self._reading, []
        if mail.is_automatic or not mail.text:
            reading = Reading.LEFT_OUT
        elif reading is Reading.BY_RULES:
            findings = _by_rules(mail.text, mail.sent, mail.subject)
        if self.skill and not record_mail(self.skill, mail, reading, findings, account):
            return Outcome.KNOWN
        if mail.is_automatic:
            self._left_out["from machines"] += 1
        elif not mail.text:
            self._left_out["with no words of the sender's"] += 1
        if since is None and mail.sent:
            self._tell_if_old(mail.sent.date())
        self._tell_of(mail.sender.name, findings)
        return Outcome.NEW

    def _tell_of(self, owner: str, findings: list[Finding]) -> None:
        for finding in findings:
            self.promises += 1
            if not say(promise_line(owner, finding)) and self.skill is None:
                # A real run goes on recording. A dry one has nothing left to do.
                raise SystemExit(0)

    def _tell_if_old(self, day: date) -> None:
        if not self._has_told_of_old_mail and day < date.today() - _OLD:
            self._has_told_of_old_mail = True
            warn(
                f"note: mail over a year old is being read, such as one of {day}, and its promises count as "
                "open. To leave old mail out, add --since, as in --since 30d"
            )


def _by_rules(text: str, sent: datetime | None, subject: str) -> list[Finding]:
    return [Finding(masked(one.description), one.due) for one in find_promises(text, sent, subject)]
