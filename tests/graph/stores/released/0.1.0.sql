-- tests/formats/0.1.0 as ontobus 0.1.0 keeps it in PostgreSQL, after some queries, a search and each inbox.
-- Made by pg_dump --inserts. Never edit it.
CREATE SCHEMA ontobus;
CREATE EXTENSION pg_trgm SCHEMA ontobus;
CREATE SCHEMA ontobus_released;
CREATE TABLE ontobus_released.deliveries (
    skill text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    attempts bigint NOT NULL,
    due text COLLATE pg_catalog."C",
    error text COLLATE pg_catalog."C",
    seq bigint NOT NULL
);
CREATE TABLE ontobus_released.entities (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY ontobus_released.entities ALTER COLUMN kind SET STATISTICS 0;
ALTER TABLE ONLY ontobus_released.entities ALTER COLUMN doc SET STATISTICS 0;
CREATE TABLE ontobus_released.feeds (
    name text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    skill text NOT NULL COLLATE pg_catalog."C",
    mark bigint NOT NULL
);
CREATE TABLE ontobus_released.fields (
    name text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL
);
CREATE TABLE ontobus_released.hosts (
    name text NOT NULL COLLATE pg_catalog."C",
    fingerprints text NOT NULL,
    seen timestamp with time zone NOT NULL
);
CREATE TABLE ontobus_released.pending (
    feed bigint NOT NULL,
    seq bigint NOT NULL,
    entity text COLLATE pg_catalog."C",
    hidden bigint NOT NULL
);
ALTER TABLE ONLY ontobus_released.pending ALTER COLUMN hidden SET STATISTICS 0;
CREATE TABLE ontobus_released.records (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    event text COLLATE pg_catalog."C",
    kind text COLLATE pg_catalog."C",
    entity text COLLATE pg_catalog."C",
    other text COLLATE pg_catalog."C",
    skill text COLLATE pg_catalog."C",
    "time" text COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    body text NOT NULL COLLATE pg_catalog."C",
    detail text COLLATE pg_catalog."C"
);
ALTER TABLE ONLY ontobus_released.records ALTER COLUMN body SET STATISTICS 0;
ALTER TABLE ONLY ontobus_released.records ALTER COLUMN detail SET STATISTICS 0;
CREATE TABLE ontobus_released.relations (
    seq bigint NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    rel text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY ontobus_released.relations ALTER COLUMN doc SET STATISTICS 0;
CREATE TABLE ontobus_released.terms (
    field bigint NOT NULL,
    value bytea NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    entity bigint NOT NULL
);
ALTER TABLE ONLY ontobus_released.terms ALTER COLUMN value SET STATISTICS 0;
CREATE TABLE ontobus_released.texts (
    rowid bigint NOT NULL,
    text text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY ontobus_released.texts ALTER COLUMN text SET STATISTICS 0;
CREATE TABLE ontobus_released.trail (
    name text NOT NULL COLLATE pg_catalog."C",
    use text NOT NULL,
    "time" text NOT NULL COLLATE pg_catalog."C",
    count bigint NOT NULL
);
CREATE TABLE ontobus_released.version (
    number integer NOT NULL
);
INSERT INTO ontobus_released.deliveries VALUES ('tasks', '18f47b76be31934e78d55a5b', 'ack', 0, NULL, NULL, 20);
INSERT INTO ontobus_released.deliveries VALUES ('tasks', '18f47b76bf503cb4dda4326d', 'dead', 2, NULL, 'KeyError', 24);
INSERT INTO ontobus_released.deliveries VALUES ('tasks', '18f47b76bf48378c27382072', 'reopen', 0, NULL, NULL, 28);
INSERT INTO ontobus_released.deliveries VALUES ('tasks', '18f47b7720c82941c4662f5e', 'fail', 1, '2026-12-25T11:25:03.957211+00:00', 'KeyError', 27);
INSERT INTO ontobus_released.deliveries VALUES ('brief', '113e7701a15026b78256b667', 'ack', 0, NULL, NULL, 37);
INSERT INTO ontobus_released.deliveries VALUES ('brief', '18f47b76cd3814945d2768b8-0', 'reopen', 0, NULL, NULL, 40);
INSERT INTO ontobus_released.deliveries VALUES ('brief', '466b6bb30dfc5f528cf6fd93', 'ack', 0, NULL, NULL, 41);
INSERT INTO ontobus_released.entities VALUES (1, 'ada', 'person', '{"id":"ada","type":"Person","properties":{"name":"Ada","tags":["founder"],"email":"ada@example.com"},"created":"2026-01-05T09:00:00+00:00","updated":"2026-12-25T11:25:01.145186+00:00"}');
INSERT INTO ontobus_released.entities VALUES (5, 'invoice', 'invoice', '{"id":"invoice","type":"Invoice","properties":{"number":"2026-1","amount":12.5,"raw":{"op":"caf\u00e9 \ud83d\ude00"},"status":"draft"},"created":"2026-12-25T11:25:01.151794+00:00","updated":"2026-12-25T11:25:01.151794+00:00"}');
INSERT INTO ontobus_released.entities VALUES (13, 'login', 'credential', '{"id":"login","type":"Credential","properties":{"service":"mail","secret_ref":"keychain:mail"},"created":"2026-12-25T11:25:01.163589+00:00","updated":"2026-12-25T11:25:01.163589+00:00"}');
INSERT INTO ontobus_released.entities VALUES (14, 'handled', 'commitment', '{"id":"handled","type":"Commitment","properties":{"description":"Send it","status":"tracked","title":"Send the report"},"created":"2026-12-25T11:25:01.165727+00:00","updated":"2026-12-25T11:25:01.403850+00:00"}');
INSERT INTO ontobus_released.entities VALUES (15, 'dead', 'commitment', '{"id":"dead","type":"Commitment","properties":{"description":"Send it","status":"pending"},"created":"2026-12-25T11:25:01.171674+00:00","updated":"2026-12-25T11:25:01.171674+00:00"}');
INSERT INTO ontobus_released.entities VALUES (16, 'retried', 'commitment', '{"id":"retried","type":"Commitment","properties":{"description":"Send it","status":"pending","title":"Book the room"},"created":"2026-12-25T11:25:01.172472+00:00","updated":"2026-12-25T11:25:03.102546+00:00"}');
INSERT INTO ontobus_released.entities VALUES (17, 'task-handled', 'task', '{"id":"task-handled","type":"Task","properties":{"title":"Send the report","status":"open"},"created":"2026-12-25T11:25:01.403850+00:00","updated":"2026-12-25T11:25:01.403850+00:00"}');
INSERT INTO ontobus_released.entities VALUES (26, 'failing', 'commitment', '{"id":"failing","type":"Commitment","properties":{"description":"Send it","status":"pending"},"created":"2026-12-25T11:25:02.811051+00:00","updated":"2026-12-25T11:25:02.811051+00:00"}');
INSERT INTO ontobus_released.entities VALUES (30, 'bob', 'person', '{"id":"bob","type":"Person","properties":{"name":"Bob","notes":"Away"},"created":"2026-01-05T09:00:00+00:00","updated":"2026-01-05T09:00:00+00:00"}');
INSERT INTO ontobus_released.entities VALUES (35, 'Cy', 'person', '{"id":"Cy","type":"Person","properties":{"name":"Cy","observations":["Likes tea"]},"created":null,"updated":null}');
INSERT INTO ontobus_released.entities VALUES (36, 'news', 'note', '{"id":"news","type":"Note","properties":{"content":"Ada has joined"},"created":"2026-12-25T11:25:03.117269+00:00","updated":"2026-12-25T11:25:03.117269+00:00"}');
INSERT INTO ontobus_released.feeds VALUES ('["tasks","Commitment",["created"],[[["status","$eq","pending"]]],null,false]', 1, 'tasks', 41);
INSERT INTO ontobus_released.feeds VALUES ('["brief","Person",["created"],[[]],null,false]', 2, 'brief', 41);
INSERT INTO ontobus_released.feeds VALUES ('["brief","Task",["created"],[[]],null,false]', 3, 'brief', 41);
INSERT INTO ontobus_released.feeds VALUES ('["archive","*",["created","updated","deleted","related","unrelated"],[[]],null,false]', 4, 'archive', 41);
INSERT INTO ontobus_released.feeds VALUES ('["vendor-crm","Person",["created"],[[]],null,false]', 5, 'vendor-crm', 41);
INSERT INTO ontobus_released.fields VALUES ('status', 1);
INSERT INTO ontobus_released.fields VALUES ('amount', 2);
INSERT INTO ontobus_released.fields VALUES ('due', 3);
INSERT INTO ontobus_released.fields VALUES ('name', 4);
INSERT INTO ontobus_released.fields VALUES ('texts', 5);
INSERT INTO ontobus_released.hosts VALUES ('"first:/srv/skills"', '{"schema":"a48e60782dc6","approved contracts":"ff3c253d47cd"}', '2026-12-25 14:50:15.905392+00');
INSERT INTO ontobus_released.pending VALUES (1, 16, 'retried', 0);
INSERT INTO ontobus_released.pending VALUES (1, 26, 'failing', 0);
INSERT INTO ontobus_released.pending VALUES (2, 35, 'Cy', 0);
INSERT INTO ontobus_released.pending VALUES (3, 17, 'task-handled', 0);
INSERT INTO ontobus_released.pending VALUES (4, 1, 'ada', 0);
INSERT INTO ontobus_released.pending VALUES (4, 2, 'ada', 0);
INSERT INTO ontobus_released.pending VALUES (4, 3, 'ada', 0);
INSERT INTO ontobus_released.pending VALUES (4, 4, 'ada', 0);
INSERT INTO ontobus_released.pending VALUES (4, 5, 'invoice', 0);
INSERT INTO ontobus_released.pending VALUES (4, 7, 'invoice', 0);
INSERT INTO ontobus_released.pending VALUES (4, 11, NULL, 0);
INSERT INTO ontobus_released.pending VALUES (4, 13, 'login', 0);
INSERT INTO ontobus_released.pending VALUES (4, 14, 'handled', 0);
INSERT INTO ontobus_released.pending VALUES (4, 15, 'dead', 0);
INSERT INTO ontobus_released.pending VALUES (4, 16, 'retried', 0);
INSERT INTO ontobus_released.pending VALUES (4, 17, 'task-handled', 0);
INSERT INTO ontobus_released.pending VALUES (4, 18, 'task-handled', 0);
INSERT INTO ontobus_released.pending VALUES (4, 19, 'handled', 0);
INSERT INTO ontobus_released.pending VALUES (4, 26, 'failing', 0);
INSERT INTO ontobus_released.pending VALUES (4, 29, 'retried', 0);
INSERT INTO ontobus_released.pending VALUES (4, 30, 'bob', 0);
INSERT INTO ontobus_released.pending VALUES (4, 31, 'bob', 0);
INSERT INTO ontobus_released.pending VALUES (4, 32, 'bob', 0);
INSERT INTO ontobus_released.pending VALUES (4, 33, 'bob', 0);
INSERT INTO ontobus_released.pending VALUES (4, 34, 'bob', 0);
INSERT INTO ontobus_released.pending VALUES (4, 35, 'Cy', 0);
INSERT INTO ontobus_released.pending VALUES (4, 36, 'news', 0);
INSERT INTO ontobus_released.pending VALUES (5, 1, 'ada', 0);
INSERT INTO ontobus_released.pending VALUES (5, 30, 'bob', 0);
INSERT INTO ontobus_released.pending VALUES (5, 35, 'Cy', 0);
INSERT INTO ontobus_released.records VALUES (1, '113e7701a15026b78256b667', 'created', 'person', 'ada', NULL, NULL, '2026-01-05T09:00:00+00:00', 0, '{"ontobus":{"v":1,"id":"113e7701a15026b78256b667"},"op":"create","entity":{"id":"ada","type":"Person","properties":{"name":"Ada","phone":"555-0100"},"created":"2026-01-05T09:00:00+00:00"},"timestamp":"2026-01-05T09:00:00+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (2, '1db61540651a8816c1cd4df4', 'updated', 'person', 'ada', NULL, NULL, '2026-01-05T09:00:00+00:00', 0, '{"ontobus":{"v":1,"id":"1db61540651a8816c1cd4df4"},"op":"update","id":"ada","properties":{"tags":["founder"]},"timestamp":"2026-01-05T09:00:00+00:00"}', '["tags"]');
INSERT INTO ontobus_released.records VALUES (3, '18f47b76bd0b632f9339524e', 'updated', 'person', 'ada', NULL, NULL, '2026-12-25T11:25:01.143848+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76bd0b632f9339524e","skill":null,"level":"operator"},"op":"update","id":"ada","properties":{"email":"ada@example.com"},"timestamp":"2026-12-25T11:25:01.143848+00:00"}', '["email"]');
INSERT INTO ontobus_released.records VALUES (4, '18f47b76bdad022cc8c34118', 'updated', 'person', 'ada', NULL, NULL, '2026-12-25T11:25:01.145186+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76bdad022cc8c34118","skill":null,"level":"operator"},"op":"create","entity":{"id":"ada","type":"Person","properties":{"name":"Ada","tags":["founder"],"email":"ada@example.com"},"created":"2026-01-05T09:00:00+00:00","updated":"2026-12-25T11:25:01.145186+00:00"},"timestamp":"2026-12-25T11:25:01.145186+00:00"}', '["phone"]');
INSERT INTO ontobus_released.records VALUES (5, '18f47b76be8f37dd57c9b490-0', 'created', 'invoice', 'invoice', NULL, NULL, '2026-12-25T11:25:01.151794+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76be8f37dd57c9b490-0","skill":null,"level":"operator","txn":"18f47b76be8f37dd57c9b490"},"op":"create","entity":{"id":"invoice","type":"Invoice","properties":{"number":"2026-1","amount":12.5,"raw":{"\u006fp":"caf\u00e9 \ud83d\ude00"},"status":"draft"},"created":"2026-12-25T11:25:01.151794+00:00","updated":"2026-12-25T11:25:01.151794+00:00"},"timestamp":"2026-12-25T11:25:01.151794+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (6, '18f47b76be8f37dd57c9b490-1', 'created', 'note', 'draft', NULL, NULL, '2026-12-25T11:25:01.151794+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76be8f37dd57c9b490-1","skill":null,"level":"operator","txn":"18f47b76be8f37dd57c9b490"},"op":"create","entity":{"id":"draft","type":"Note","properties":{"content":"Draft"},"created":"2026-12-25T11:25:01.151794+00:00","updated":"2026-12-25T11:25:01.151794+00:00"},"timestamp":"2026-12-25T11:25:01.151794+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (7, '18f47b76be8f37dd57c9b490-2', 'related', 'invoice', 'invoice', 'ada', NULL, '2026-12-25T11:25:01.151794+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76be8f37dd57c9b490-2","skill":null,"level":"operator","txn":"18f47b76be8f37dd57c9b490"},"op":"relate","from":"invoice","rel":"billed_to","to":"ada","properties":{"share":1},"timestamp":"2026-12-25T11:25:01.151794+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (8, '18f47b76be8f37dd57c9b490-3', 'related', 'note', 'draft', 'ada', NULL, '2026-12-25T11:25:01.151794+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76be8f37dd57c9b490-3","skill":null,"level":"operator","txn":"18f47b76be8f37dd57c9b490"},"op":"relate","from":"draft","rel":"about","to":"ada","properties":{},"timestamp":"2026-12-25T11:25:01.151794+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (9, '18f47b76be8f37dd57c9b490-4', NULL, NULL, NULL, NULL, NULL, '2026-12-25T11:25:01.151794+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76be8f37dd57c9b490-4","skill":null,"level":"operator","txn":"18f47b76be8f37dd57c9b490"},"op":"commit","timestamp":"2026-12-25T11:25:01.151794+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (10, '18f47b76bee15ecd48811103-0', 'unrelated', 'note', 'draft', 'ada', NULL, '2026-12-25T11:25:01.159628+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76bee15ecd48811103-0","skill":null,"level":"operator","txn":"18f47b76bee15ecd48811103"},"op":"unrelate","from":"draft","rel":"about","to":"ada","timestamp":"2026-12-25T11:25:01.159628+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (11, '18f47b76bee15ecd48811103-1', 'deleted', 'note', 'draft', NULL, NULL, '2026-12-25T11:25:01.159628+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76bee15ecd48811103-1","skill":null,"level":"operator","txn":"18f47b76bee15ecd48811103"},"op":"delete","id":"draft","timestamp":"2026-12-25T11:25:01.159628+00:00"}', '{"id":"draft","type":"Note","properties":{"content":"Draft"},"created":"2026-12-25T11:25:01.151794+00:00","updated":"2026-12-25T11:25:01.151794+00:00"}');
INSERT INTO ontobus_released.records VALUES (12, '18f47b76bee15ecd48811103-2', NULL, NULL, NULL, NULL, NULL, '2026-12-25T11:25:01.159628+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76bee15ecd48811103-2","skill":null,"level":"operator","txn":"18f47b76bee15ecd48811103"},"op":"commit","timestamp":"2026-12-25T11:25:01.159628+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (13, '18f47b76be0f86cc1e7c272b', 'created', 'credential', 'login', NULL, NULL, '2026-12-25T11:25:01.163589+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76be0f86cc1e7c272b","skill":null,"level":"operator"},"op":"create","entity":{"id":"login","type":"Credential","properties":{"service":"mail","secret_ref":"keychain:mail"},"created":"2026-12-25T11:25:01.163589+00:00","updated":"2026-12-25T11:25:01.163589+00:00"},"timestamp":"2026-12-25T11:25:01.163589+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (14, '18f47b76be31934e78d55a5b', 'created', 'commitment', 'handled', NULL, NULL, '2026-12-25T11:25:01.165727+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76be31934e78d55a5b","skill":null,"level":"operator"},"op":"create","entity":{"id":"handled","type":"Commitment","properties":{"description":"Send it","status":"pending","title":"Send the report"},"created":"2026-12-25T11:25:01.165727+00:00","updated":"2026-12-25T11:25:01.165727+00:00"},"timestamp":"2026-12-25T11:25:01.165727+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (15, '18f47b76bf503cb4dda4326d', 'created', 'commitment', 'dead', NULL, NULL, '2026-12-25T11:25:01.171674+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76bf503cb4dda4326d","skill":null,"level":"operator"},"op":"create","entity":{"id":"dead","type":"Commitment","properties":{"description":"Send it","status":"pending"},"created":"2026-12-25T11:25:01.171674+00:00","updated":"2026-12-25T11:25:01.171674+00:00"},"timestamp":"2026-12-25T11:25:01.171674+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (16, '18f47b76bf48378c27382072', 'created', 'commitment', 'retried', NULL, NULL, '2026-12-25T11:25:01.172472+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76bf48378c27382072","skill":null,"level":"operator"},"op":"create","entity":{"id":"retried","type":"Commitment","properties":{"description":"Send it","status":"pending"},"created":"2026-12-25T11:25:01.172472+00:00","updated":"2026-12-25T11:25:01.172472+00:00"},"timestamp":"2026-12-25T11:25:01.172472+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (17, '18f47b76cd3814945d2768b8-0', 'created', 'task', 'task-handled', NULL, 'tasks', '2026-12-25T11:25:01.403850+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76cd3814945d2768b8-0","skill":"tasks","level":"cooperative","cause":"18f47b76be31934e78d55a5b","hops":1,"txn":"18f47b76cd3814945d2768b8"},"op":"create","entity":{"id":"task-handled","type":"Task","properties":{"title":"Send the report","status":"open"},"created":"2026-12-25T11:25:01.403850+00:00","updated":"2026-12-25T11:25:01.403850+00:00"},"timestamp":"2026-12-25T11:25:01.403850+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (18, '18f47b76cd3814945d2768b8-1', 'related', 'task', 'task-handled', 'handled', 'tasks', '2026-12-25T11:25:01.403850+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76cd3814945d2768b8-1","skill":"tasks","level":"cooperative","cause":"18f47b76be31934e78d55a5b","hops":1,"txn":"18f47b76cd3814945d2768b8"},"op":"relate","from":"task-handled","rel":"fulfills","to":"handled","properties":{},"timestamp":"2026-12-25T11:25:01.403850+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (41, '18f47b7738155e00bae390cd', NULL, NULL, NULL, NULL, 'brief', '2026-12-25T11:25:03.213047+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7738155e00bae390cd","skill":"brief","level":"cooperative"},"op":"ack","consumer":"brief","event":"466b6bb30dfc5f528cf6fd93","timestamp":"2026-12-25T11:25:03.213047+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (19, '18f47b76cd3814945d2768b8-2', 'updated', 'commitment', 'handled', NULL, 'tasks', '2026-12-25T11:25:01.403850+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76cd3814945d2768b8-2","skill":"tasks","level":"cooperative","cause":"18f47b76be31934e78d55a5b","hops":1,"txn":"18f47b76cd3814945d2768b8"},"op":"update","id":"handled","properties":{"status":"tracked"},"timestamp":"2026-12-25T11:25:01.403850+00:00"}', '["status"]');
INSERT INTO ontobus_released.records VALUES (20, '18f47b76cd3814945d2768b8-3', NULL, NULL, NULL, NULL, 'tasks', '2026-12-25T11:25:01.403850+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76cd3814945d2768b8-3","skill":"tasks","level":"cooperative","cause":"18f47b76be31934e78d55a5b","hops":1,"txn":"18f47b76cd3814945d2768b8"},"op":"ack","consumer":"tasks","event":"18f47b76be31934e78d55a5b","timestamp":"2026-12-25T11:25:01.403850+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (21, '18f47b76cd3814945d2768b8-4', NULL, NULL, NULL, NULL, 'tasks', '2026-12-25T11:25:01.403850+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76cd3814945d2768b8-4","skill":"tasks","level":"cooperative","cause":"18f47b76be31934e78d55a5b","hops":1,"txn":"18f47b76cd3814945d2768b8"},"op":"commit","timestamp":"2026-12-25T11:25:01.403850+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (22, '18f47b76cebb84ec21364eb6', NULL, NULL, NULL, NULL, 'tasks', '2026-12-25T11:25:01.420446+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76cebb84ec21364eb6","skill":"tasks","level":"cooperative"},"op":"fail","consumer":"tasks","event":"18f47b76bf503cb4dda4326d","attempts":1,"error":"KeyError","due":"2026-12-25T11:25:02.420255+00:00","timestamp":"2026-12-25T11:25:01.420446+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (23, '18f47b76cec8e38435ecc353', NULL, NULL, NULL, NULL, 'tasks', '2026-12-25T11:25:01.420491+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b76cec8e38435ecc353","skill":"tasks","level":"cooperative"},"op":"fail","consumer":"tasks","event":"18f47b76bf48378c27382072","attempts":1,"error":"KeyError","due":"2026-12-25T11:25:02.420273+00:00","timestamp":"2026-12-25T11:25:01.420491+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (24, '18f47b771fb2751027f6530f', NULL, NULL, NULL, NULL, 'tasks', '2026-12-25T11:25:02.780758+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b771fb2751027f6530f","skill":"tasks","level":"cooperative"},"op":"dead","consumer":"tasks","event":"18f47b76bf503cb4dda4326d","attempts":2,"error":"KeyError","due":null,"timestamp":"2026-12-25T11:25:02.780758+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (25, '18f47b771f95fc43ccaf5146', NULL, NULL, NULL, NULL, 'tasks', '2026-12-25T11:25:02.780818+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b771f95fc43ccaf5146","skill":"tasks","level":"cooperative"},"op":"dead","consumer":"tasks","event":"18f47b76bf48378c27382072","attempts":2,"error":"KeyError","due":null,"timestamp":"2026-12-25T11:25:02.780818+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (26, '18f47b7720c82941c4662f5e', 'created', 'commitment', 'failing', NULL, NULL, '2026-12-25T11:25:02.811051+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7720c82941c4662f5e","skill":null,"level":"operator"},"op":"create","entity":{"id":"failing","type":"Commitment","properties":{"description":"Send it","status":"pending"},"created":"2026-12-25T11:25:02.811051+00:00","updated":"2026-12-25T11:25:02.811051+00:00"},"timestamp":"2026-12-25T11:25:02.811051+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (27, '18f47b7729e3c41d54485f0f', NULL, NULL, NULL, NULL, 'tasks', '2026-12-25T11:25:02.957558+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7729e3c41d54485f0f","skill":"tasks","level":"cooperative"},"op":"fail","consumer":"tasks","event":"18f47b7720c82941c4662f5e","attempts":1,"error":"KeyError","due":"2026-12-25T11:25:03.957211+00:00","timestamp":"2026-12-25T11:25:02.957558+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (28, '18f47b7731a64b752817ff45', NULL, NULL, NULL, NULL, NULL, '2026-12-25T11:25:03.085620+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7731a64b752817ff45","skill":null,"level":"operator"},"op":"reopen","consumer":"tasks","event":"18f47b76bf48378c27382072","undoes":"dead","timestamp":"2026-12-25T11:25:03.085620+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (29, '18f47b77329eaa3889577e9a', 'updated', 'commitment', 'retried', NULL, NULL, '2026-12-25T11:25:03.102546+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b77329eaa3889577e9a","skill":null,"level":"operator"},"op":"update","id":"retried","properties":{"title":"Book the room"},"timestamp":"2026-12-25T11:25:03.102546+00:00"}', '["title"]');
INSERT INTO ontobus_released.records VALUES (30, '466b6bb30dfc5f528cf6fd93', 'created', 'person', 'bob', NULL, NULL, '2026-01-05T09:00:00+00:00', 0, '{"ontobus":{"v":1,"id":"466b6bb30dfc5f528cf6fd93"},"op":"create","entity":{"id":"bob","type":"Person","properties":{"name":"Bob"},"created":"2026-01-05T09:00:00+00:00","updated":"2026-01-05T09:00:00+00:00"},"timestamp":"2026-01-05T09:00:00+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (31, '7507c8e2d81803379e8c1ab0', 'updated', 'person', 'bob', NULL, NULL, '2026-01-05T09:00:00+00:00', 0, '{"ontobus":{"v":1,"id":"7507c8e2d81803379e8c1ab0"},"op":"update","id":"bob","properties":{"notes":"Away"},"timestamp":"2026-01-05T09:00:00+00:00"}', '["notes"]');
INSERT INTO ontobus_released.records VALUES (32, '27e3e64193c5e048a7fb3651', 'updated', 'person', 'bob', NULL, NULL, '2026-01-05T09:00:00+00:00', 0, '{"ontobus":{"v":1,"id":"27e3e64193c5e048a7fb3651"},"op":"update","id":"bob","properties":{"notes":"Back"},"timestamp":"2026-01-05T09:00:00+00:00"}', '["notes"]');
INSERT INTO ontobus_released.records VALUES (33, '7507c8e2d81803379e8c1ab0-1', 'updated', 'person', 'bob', NULL, NULL, '2026-01-05T09:00:00+00:00', 0, '{"ontobus":{"v":1,"id":"7507c8e2d81803379e8c1ab0-1"},"op":"update","id":"bob","properties":{"notes":"Away"},"timestamp":"2026-01-05T09:00:00+00:00"}', '["notes"]');
INSERT INTO ontobus_released.records VALUES (34, '8113bf1c177f013001a5a702', 'related', 'person', 'bob', 'ada', NULL, '2026-01-05T09:00:00+00:00', 0, '{"ontobus":{"v":1,"id":"8113bf1c177f013001a5a702"},"op":"relate","from":"bob","rel":"knows","to":"ada","properties":{},"timestamp":"2026-01-05T09:00:00+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (35, '10254ad7f5840bc24b71dc41', 'created', 'person', 'Cy', NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"10254ad7f5840bc24b71dc41"},"op":"create","entity":{"id":"Cy","type":"Person","properties":{"name":"Cy","observations":["Likes tea"]}}}', NULL);
INSERT INTO ontobus_released.records VALUES (36, '18f47b7733d31ad072bfc259-0', 'created', 'note', 'news', NULL, 'brief', '2026-12-25T11:25:03.117269+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7733d31ad072bfc259-0","skill":"brief","level":"cooperative","cause":"113e7701a15026b78256b667","hops":1,"txn":"18f47b7733d31ad072bfc259"},"op":"create","entity":{"id":"news","type":"Note","properties":{"content":"Ada has joined"},"created":"2026-12-25T11:25:03.117269+00:00","updated":"2026-12-25T11:25:03.117269+00:00"},"timestamp":"2026-12-25T11:25:03.117269+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (37, '18f47b7733d31ad072bfc259-1', NULL, NULL, NULL, NULL, 'brief', '2026-12-25T11:25:03.117269+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7733d31ad072bfc259-1","skill":"brief","level":"cooperative","cause":"113e7701a15026b78256b667","hops":1,"txn":"18f47b7733d31ad072bfc259"},"op":"ack","consumer":"brief","event":"113e7701a15026b78256b667","timestamp":"2026-12-25T11:25:03.117269+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (38, '18f47b7733d31ad072bfc259-2', NULL, NULL, NULL, NULL, 'brief', '2026-12-25T11:25:03.117269+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7733d31ad072bfc259-2","skill":"brief","level":"cooperative","cause":"113e7701a15026b78256b667","hops":1,"txn":"18f47b7733d31ad072bfc259"},"op":"commit","timestamp":"2026-12-25T11:25:03.117269+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (39, '18f47b7733b11f2acff74b87', NULL, NULL, NULL, NULL, 'brief', '2026-12-25T11:25:03.119067+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7733b11f2acff74b87","skill":"brief","level":"cooperative"},"op":"ack","consumer":"brief","event":"18f47b76cd3814945d2768b8-0","timestamp":"2026-12-25T11:25:03.119067+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (40, '18f47b7738039c6230a598b0', NULL, NULL, NULL, NULL, NULL, '2026-12-25T11:25:03.203076+00:00', 0, '{"ontobus":{"v":1,"id":"18f47b7738039c6230a598b0","skill":null,"level":"operator"},"op":"reopen","consumer":"brief","event":"18f47b76cd3814945d2768b8-0","undoes":"ack","timestamp":"2026-12-25T11:25:03.203076+00:00"}', NULL);
INSERT INTO ontobus_released.relations VALUES (7, 'invoice', 'billed_to', 'ada', '{"from":"invoice","rel":"billed_to","to":"ada","properties":{"share":1}}');
INSERT INTO ontobus_released.relations VALUES (18, 'task-handled', 'fulfills', 'handled', '{"from":"task-handled","rel":"fulfills","to":"handled","properties":{}}');
INSERT INTO ontobus_released.relations VALUES (34, 'bob', 'knows', 'ada', '{"from":"bob","rel":"knows","to":"ada","properties":{}}');
INSERT INTO ontobus_released.terms VALUES (1, '\x736472616674', 'invoice', 5);
INSERT INTO ontobus_released.terms VALUES (1, '\x73747261636b6564', 'commitment', 14);
INSERT INTO ontobus_released.terms VALUES (1, '\x7370656e64696e67', 'commitment', 15);
INSERT INTO ontobus_released.terms VALUES (1, '\x7370656e64696e67', 'commitment', 16);
INSERT INTO ontobus_released.terms VALUES (1, '\x736f70656e', 'task', 17);
INSERT INTO ontobus_released.terms VALUES (1, '\x7370656e64696e67', 'commitment', 26);
INSERT INTO ontobus_released.terms VALUES (2, '\x6ec029000000000000', 'invoice', 5);
INSERT INTO ontobus_released.terms VALUES (4, '\x73416461', 'person', 1);
INSERT INTO ontobus_released.terms VALUES (4, '\x73426f62', 'person', 30);
INSERT INTO ontobus_released.terms VALUES (4, '\x734379', 'person', 35);
INSERT INTO ontobus_released.texts VALUES (1, 'ada
person
name: ada
tags: ["founder"]
email: ada@example.com');
INSERT INTO ontobus_released.texts VALUES (5, 'invoice
invoice
number: 2026-1
amount: 12.5
raw: {"op": "cafe 😀"}
status: draft');
INSERT INTO ontobus_released.texts VALUES (13, 'login
credential
service: mail
secret_ref: keychain:mail');
INSERT INTO ontobus_released.texts VALUES (14, 'handled
commitment
description: send it
status: tracked
title: send the report');
INSERT INTO ontobus_released.texts VALUES (15, 'dead
commitment
description: send it
status: pending');
INSERT INTO ontobus_released.texts VALUES (16, 'retried
commitment
description: send it
status: pending
title: book the room');
INSERT INTO ontobus_released.texts VALUES (17, 'task-handled
task
title: send the report
status: open');
INSERT INTO ontobus_released.texts VALUES (26, 'failing
commitment
description: send it
status: pending');
INSERT INTO ontobus_released.texts VALUES (30, 'bob
person
name: bob
notes: away');
INSERT INTO ontobus_released.texts VALUES (35, 'cy
person
name: cy
observations: ["likes tea"]');
INSERT INTO ontobus_released.texts VALUES (36, 'news
note
content: ada has joined');
INSERT INTO ontobus_released.trail VALUES ('e95fe87d643dbe4464a288e5e0a1b441', '["vendor-notes","cooperative","observed","read","Person",null,null]', '"2026-12-25T11:25:03.631730+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('55780c02b2b78239737b5188e29b6588', '["brief","cooperative","used","write","Note",null,null]', '"2026-12-25T11:25:03.118282+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('4c1e269febe54f0edc19470dd64735df', '["tasks","cooperative","used","write","Task",null,null]', '"2026-12-25T11:25:01.415401+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('d1a4b2322dbbebd4762babe5eb6df10a', '["nobody","cooperative","refused","connect",null,null,"identity"]', '"2026-12-25T11:25:03.789730+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('63c8cefd70940936a35d519210f0c02e', '["brief","cooperative","refused","read","Credential",null,"contract"]', '"2026-12-25T11:25:03.433750+00:00"', 2);
INSERT INTO ontobus_released.trail VALUES ('8017f25e339dfe25b4b0a6458130d760', '["brief","cooperative","used","read","Task",null,null]', '"2026-12-25T11:25:03.116196+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('09cbb2e8043bf7d6b86b1f20f7a30763', '["tasks","cooperative","used","update","Commitment","status",null]', '"2026-12-25T11:25:01.412253+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('376c49e128d5ed723d8db41d23accea2', '["brief","cooperative","used","read","Person",null,null]', '"2026-12-25T11:25:03.115864+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('c3a4bb08a07653c2f1d0fb500f947f99', '["tasks","cooperative","used","link","Task","Commitment",null]', '"2026-12-25T11:25:01.411553+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('db60c4d1631b0705761792efe12678b5', '["tasks","cooperative","used","read","Commitment",null,null]', '"2026-12-25T11:25:01.341232+00:00"', 1);
INSERT INTO ontobus_released.version VALUES (1);
ALTER TABLE ONLY ontobus_released.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (event, skill);
ALTER TABLE ONLY ontobus_released.entities
    ADD CONSTRAINT entities_id_key UNIQUE (id);
ALTER TABLE ONLY ontobus_released.entities
    ADD CONSTRAINT entities_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY ontobus_released.feeds
    ADD CONSTRAINT feeds_pkey PRIMARY KEY (name);
ALTER TABLE ONLY ontobus_released.fields
    ADD CONSTRAINT fields_pkey PRIMARY KEY (name);
ALTER TABLE ONLY ontobus_released.hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY ontobus_released.pending
    ADD CONSTRAINT pending_pkey PRIMARY KEY (feed, seq);
ALTER TABLE ONLY ontobus_released.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY ontobus_released.relations
    ADD CONSTRAINT relations_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY ontobus_released.relations
    ADD CONSTRAINT relations_source_rel_target_key UNIQUE (source, rel, target);
ALTER TABLE ONLY ontobus_released.terms
    ADD CONSTRAINT terms_pkey PRIMARY KEY (field, value, kind, entity);
ALTER TABLE ONLY ontobus_released.texts
    ADD CONSTRAINT texts_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY ontobus_released.trail
    ADD CONSTRAINT trail_pkey PRIMARY KEY (name);
CREATE INDEX deliveries_by_state ON ontobus_released.deliveries USING btree (state, skill, seq);
CREATE INDEX entities_by_kind ON ontobus_released.entities USING btree (kind, seq);
CREATE INDEX pending_by_entity ON ontobus_released.pending USING btree (feed, entity, hidden);
CREATE INDEX pending_in_order ON ontobus_released.pending USING btree (feed, hidden, seq);
CREATE INDEX records_by_entity ON ontobus_released.records USING btree (entity) WHERE (entity IS NOT NULL);
CREATE INDEX records_by_id ON ontobus_released.records USING btree (id);
CREATE INDEX records_by_other ON ontobus_released.records USING btree (other) WHERE (other IS NOT NULL);
CREATE INDEX relations_by_target ON ontobus_released.relations USING btree (target, rel, source);
CREATE INDEX texts_by_trigram ON ontobus_released.texts USING gin (text ontobus.gin_trgm_ops);
