"""A workspace's schema in the database: made on first use, and checked on every connection."""

import psycopg

from ontobus.graph.postgres.link import Link
from ontobus.graph.tables.database import TABLES_VERSION, table_statements
from ontobus.support.errors import StoreUnavailable

_TEXT = 'text COLLATE "C"'
_SETUP_LOCK = int.from_bytes(b"ontobus")
"""One for all workspaces, since they share the extension."""

_OWN_TABLES = [
    "CREATE TABLE version (number integer NOT NULL)",
    f"INSERT INTO version VALUES ({TABLES_VERSION})",
    f"CREATE TABLE texts (rowid bigint PRIMARY KEY, text {_TEXT} NOT NULL)",
    f"""CREATE TABLE trail (name {_TEXT} PRIMARY KEY, use text NOT NULL, time {_TEXT} NOT NULL,
        count bigint NOT NULL)""",
    f"""CREATE TABLE hosts (name {_TEXT} PRIMARY KEY, fingerprints text NOT NULL,
        seen timestamptz NOT NULL)""",
]
_UNSAMPLED = [
    # A plan is made once for all values, and one that suits the common value would scan for the rare one.
    "entities.kind",
    "pending.hidden",
    "records.skill",
    # Statistics keep sample values, which a purge could not reach.
    "records.body",
    "records.detail",
    "entities.doc",
    "relations.doc",
    "terms.value",
    "texts.text",
]
# Such a database has sampled `records.skill`. Only a new sample replaces that, so it is overruled.
_FORGET_WRITERS = ["ALTER TABLE records ALTER skill SET (n_distinct = 200)", "ANALYZE records"]
# Only 0.1.0 inserts this name. Later releases give it to the row of a finished pass.
_CLEAR_TEXTS = """CREATE OR REPLACE FUNCTION clear_texts() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN DELETE FROM texts; RETURN NEW; END';
    CREATE OR REPLACE TRIGGER clear_texts BEFORE INSERT ON fields
        FOR EACH ROW WHEN (NEW.name = E'\\x02texts') EXECUTE FUNCTION clear_texts()"""
_INDEXES = "SELECT indexname::text FROM pg_indexes WHERE schemaname = $1"
_IS_MADE = "SELECT 1 FROM pg_tables WHERE schemaname = $1 AND tablename = 'version'"
_TRIGRAMS_HOME = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'pg_trgm'"


def ensure_tables(link: Link) -> None:
    try:
        version = _version(link)
    except psycopg.errors.UndefinedTable:
        _create(link)
        version = _version(link)
    if version != TABLES_VERSION:
        raise StoreUnavailable(
            f"the tables of {link.address} have version {version}, and this ontobus needs {TABLES_VERSION}",
            fix="run the same release of ontobus on every host",
        )


def derived_tables() -> list[str]:
    """The tables that `project` fills, and the indexes that are built on first use."""
    statements = (statement.split() for statement in table_statements())
    return [words[2] for words in statements if words[1] == "TABLE"] + ["texts"]


def missing_indexes(link: Link) -> dict[str, str]:
    """By name, the statement for each index that a database made by an earlier release lacks."""
    present = {name for (name,) in link.cursor.execute(_INDEXES, [link.address.schema]).fetchall()}
    indexes = {one.split()[2]: one for one in table_statements() if one.split()[1] == "INDEX"}
    return {name: statement for name, statement in indexes.items() if name not in present}


def add_missing_indexes(link: Link) -> list[str]:
    """Build them, and return their names. The caller holds the writer lock."""
    missing = missing_indexes(link)
    if missing:
        link.send(";".join([*missing.values(), *_FORGET_WRITERS]))
    return list(missing)


def allow_unfinished_texts(link: Link) -> bool:
    """Have `texts` emptied before 0.1.0 fills it, or that would fail. False if the role may not."""
    link.send("SAVEPOINT clearing")
    try:
        link.send(_CLEAR_TEXTS)
    except psycopg.ProgrammingError:
        link.send("ROLLBACK TO clearing")
        return False
    return True


def _version(link: Link) -> int:
    # Named in full: on the search path, a schema that the role may not use would seem absent.
    sql = f'SELECT coalesce(max(number), 0) FROM "{link.address.schema}".version'
    return int(link.cursor.execute(sql).fetchall()[0][0])


def _create(link: Link) -> None:
    cursor, schema = link.cursor, link.address.schema
    encoding = cursor.connection.info.parameter_status("server_encoding")
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise StoreUnavailable(
            f"the database of {link.address} has the encoding {encoding}, which can't hold every name",
            fix="make one with `createdb --encoding UTF8 --template template0`",
        )
    link.send(f"{link.begin_write()}; SELECT pg_advisory_xact_lock({_SETUP_LOCK})")
    if not cursor.execute(_IS_MADE, [schema]).fetchall():
        # IF NOT EXISTS would need the right to create schemas, even where an administrator has made ours.
        if not cursor.execute("SELECT 1 FROM pg_namespace WHERE nspname = $1", [schema]).fetchall():
            link.send(f'CREATE SCHEMA "{schema}"')
        shared = table_statements(integer="bigint", text=_TEXT, bytes="bytea", clustered="")
        unsampled = ["ALTER TABLE {} ALTER {} SET STATISTICS 0".format(*one.split(".")) for one in _UNSAMPLED]
        link.send(";".join(shared + _OWN_TABLES + unsampled))
        _index_trigrams(link)
    link.send("COMMIT")


def _index_trigrams(link: Link) -> None:
    """Index texts by trigram, if pg_trgm is to be had. Without it, searching is only slower."""
    link.send("SAVEPOINT trigrams")
    try:
        if not link.cursor.execute(_TRIGRAMS_HOME).fetchall():
            # Not in the workspace's schema: dropping that would take the other workspaces' indexes along.
            link.send(
                "CREATE SCHEMA IF NOT EXISTS ontobus; GRANT USAGE ON SCHEMA ontobus TO PUBLIC;"
                "CREATE EXTENSION pg_trgm SCHEMA ontobus"
            )
        home = link.cursor.execute(_TRIGRAMS_HOME).fetchall()[0][0]
        link.send(f"CREATE INDEX texts_by_trigram ON texts USING gin (text {home}.gin_trgm_ops)")
    except psycopg.Error:
        link.send("ROLLBACK TO trigrams")
