-- Valid in SQLite and PostgreSQL, once each has filled in $names. Text columns hold `cells.key` of a
-- value; the true value is in the row's JSON.

-- Every record of the log, in canonical form. Those with an `event` are the bus's events.
CREATE TABLE records (
    seq $integer PRIMARY KEY,
    id $text NOT NULL,
    event $text,
    kind $text,
    entity $text,
    other $text,                 -- a relation's `to` end
    skill $text,                 -- its writer or, for a restoration, `cells.restored_for` the creator
    time $text,
    position $integer NOT NULL,  -- where it stands in the log file
    body $text NOT NULL,
    detail $text                 -- the names that an update changed, a deleted entity's last state, or `repeat`
);
CREATE INDEX records_by_id ON records (id);
CREATE INDEX records_by_entity ON records (entity) WHERE entity IS NOT NULL;
-- Only for speed, so a database that 0.1.0 made does without these three.
CREATE INDEX records_by_life ON records (entity, event) WHERE event = 'created' OR event = 'deleted';
CREATE INDEX records_by_creator ON records (skill, kind, seq) WHERE event = 'created' AND skill IS NOT NULL;
CREATE INDEX records_by_writer ON records (skill, seq, kind, time) WHERE skill IS NOT NULL AND entity IS NOT NULL;
CREATE INDEX records_by_other ON records (other) WHERE other IS NOT NULL;

-- `seq` is that of the record that created it.
CREATE TABLE entities (
    seq $integer PRIMARY KEY,
    id $text NOT NULL UNIQUE,
    kind $text NOT NULL,
    doc $text NOT NULL
);
CREATE INDEX entities_by_kind ON entities (kind, seq);

CREATE TABLE relations (
    seq $integer PRIMARY KEY,
    source $text NOT NULL,
    rel $text NOT NULL,
    target $text NOT NULL,
    doc $text NOT NULL,
    UNIQUE (source, rel, target)
);
CREATE INDEX relations_by_target ON relations (target, rel, source);

-- A property is indexed from the first query that names it, so writes pay only for what is asked about.
CREATE TABLE fields (name $text PRIMARY KEY, id $integer NOT NULL);
CREATE TABLE terms (
    field $integer NOT NULL,
    value $bytes NOT NULL,
    kind $text NOT NULL,
    entity $integer NOT NULL,
    PRIMARY KEY (field, value, kind, entity)
) $clustered;

-- The latest of a skill's ack, fail, dead and reopen records for an event. Notes on inboxes are rows too.
CREATE TABLE deliveries (
    skill $text NOT NULL,
    event $text NOT NULL,
    state $text NOT NULL,
    attempts $integer NOT NULL,
    due $text,
    error $text,
    seq $integer NOT NULL,
    PRIMARY KEY (event, skill)
) $clustered;
-- If either key began with `skill`, a planner with no statistics yet would take it for the other.
CREATE INDEX deliveries_by_state ON deliveries (state, skill, seq);

-- A subscription's unacknowledged events, as of the record `mark`. Only a cache.
CREATE TABLE feeds (name $text PRIMARY KEY, id $integer NOT NULL, skill $text NOT NULL, mark $integer NOT NULL);
CREATE TABLE pending (
    feed $integer NOT NULL,
    seq $integer NOT NULL,
    entity $text,
    hidden $integer NOT NULL,  -- 0, 1, or a timer's time: see intake.py
    PRIMARY KEY (feed, seq)
) $clustered;
CREATE INDEX pending_in_order ON pending (feed, hidden, seq);
CREATE INDEX pending_by_entity ON pending (feed, entity, hidden);
