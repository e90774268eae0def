"""The table `deliveries`: where each event stands with each skill, and the notes on their inboxes."""

from collections.abc import Collection, Iterator

from ontobus.graph.cells import key, key_if_text
from ontobus.graph.events import Change, Delivery, Standings, split_label
from ontobus.graph.notes import NOTED, Notes, is_install, loop_name, noted_in
from ontobus.graph.records import Provenance, Record
from ontobus.graph.tables.database import CHANGE_COLUMNS, PAGE, Database, Row, paged, rows_among
from ontobus.support.batches import batches


class DeliveryRows:
    """The rows that one batch of records changes."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows: dict[tuple[str, str], Row] = {}
        self._reopened: set[Row] = set()

    def deliver(self, record: Record, seq: int) -> None:
        """Apply an ack, fail, dead or reopen."""
        delivery = key(record["consumer"]), key(record["event"])
        op, earlier = record["op"], None
        if is_install(record["event"]):
            # Two branches may each have noted it.
            if self._stored(delivery) is None:
                self._rows[delivery] = (*delivery, NOTED, 0, None, None, seq)
            return
        # A merge can put another branch's failures after an acknowledgement. Only a replay undoes that.
        if op in ("fail", "dead") or record.get("undoes") in ("fail", "dead"):
            stored = self._stored(delivery)
            earlier = stored[2] if stored else None
            if earlier == "ack":
                return
        due, error = key_if_text(record.get("due")), key_if_text(record.get("error"))
        self._rows[delivery] = (*delivery, op, record.get("attempts", 0), due, error, seq)
        if op == "reopen" or (op == "fail" and earlier == "dead"):
            self._reopened.add(delivery[:1])

    def note(self, ours: Provenance, seq: int, *, is_event: bool) -> None:
        """Keep what a record says of its writer's inbox, and count it if it is an event in a loop."""
        for skill, name, content in noted_in(ours):
            self._rows[skill, name] = (skill, name, NOTED, 0, None, content, seq)
        if is_event and type(ours.get("loop")) is str:
            loop = "", loop_name(ours["loop"])
            stored = self._stored(loop)
            self._rows[loop] = (*loop, NOTED, stored[3] + 1 if stored else 1, None, None, seq)

    def write(self, *, has_retyped: bool) -> None:
        self._database.run_many(_WRITE, list(self._rows.values()))
        if has_retyped:
            self._reopened.update(self._database.rows("SELECT skill FROM feeds"))
        # A reopened event lies behind the feeds' marks, as do those of an entity that has changed its type.
        for skill in self._reopened:
            self._database.run(
                "DELETE FROM pending WHERE feed IN (SELECT id FROM feeds WHERE skill = ?)", skill
            )
            self._database.run("UPDATE feeds SET mark = 0 WHERE skill = ?", skill)

    def _stored(self, delivery: tuple[str, str]) -> Row | None:
        return self._rows.get(delivery) or next(iter(self._database.rows(_STORED, delivery)), None)


def standings(database: Database, skill: str, event_ids: Collection[str]) -> Standings:
    asked: dict[str, dict[str, str]] = {}
    for event_id in event_ids:
        record_id, label = split_label(event_id)
        asked.setdefault(label, {})[key(record_id)] = event_id
    return {
        by_record[row[1]]: (Change(*row[:9]).labelled(label), Delivery(*row[9:]))
        for label, by_record in asked.items()
        for row in rows_among(database, _STANDINGS, by_record, key(skill), label)
    }


def in_state(database: Database, skill: str, state: str) -> Iterator[tuple[Change, Delivery]]:
    for rows in batches(paged(database, _IN_STATE, key(skill), state), PAGE):
        page = [(*split_label(row[1]), Delivery(*row[2:])) for row in rows]
        found = rows_among(database, _CHANGES, {record_id for record_id, _, _ in page})
        changes = {row[1]: Change(*row) for row in found}
        for record_id, label, delivery in page:
            if record_id in changes:
                yield changes[record_id].labelled(label), delivery


def notes(database: Database) -> Notes:
    return Notes(tuple(database.rows(_NOTES)))


_STORED = "SELECT skill, event, state, attempts FROM deliveries WHERE skill = ? AND event = ?"
_WRITE = """INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (skill, event) DO UPDATE SET state = excluded.state, attempts = excluded.attempts,
    due = excluded.due, error = excluded.error, seq = excluded.seq"""
_STANDINGS = f"""SELECT {CHANGE_COLUMNS}, d.state, d.attempts, d.due, d.error FROM records r
    LEFT JOIN deliveries d ON d.skill = ? AND d.event = r.id || ? WHERE r.id IN (*) AND r.event IS NOT NULL"""
_IN_STATE = """SELECT seq, event, state, attempts, due, error FROM deliveries
    WHERE skill = ? AND state = ? AND seq > ? ORDER BY seq LIMIT ?"""
_CHANGES = f"SELECT {CHANGE_COLUMNS} FROM records r WHERE r.id IN (*) AND r.event IS NOT NULL"
_NOTES = """SELECT d.event, d.skill, d.error, d.seq, (SELECT r.time FROM records r WHERE r.seq = d.seq)
    FROM deliveries d WHERE d.event >= '@' AND d.event < 'A' ORDER BY d.event, d.skill"""
