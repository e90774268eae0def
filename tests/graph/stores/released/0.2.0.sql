-- tests/formats/0.2.0 as ontobus 0.2.0 keeps it in PostgreSQL, after a query, a search and each inbox.
-- Made by pg_dump --inserts. Never edit it.
CREATE SCHEMA ontobus;
CREATE SCHEMA ontobus_released;
CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA ontobus;
CREATE FUNCTION ontobus_released.clear_texts() RETURNS trigger
    LANGUAGE plpgsql
    AS $$BEGIN DELETE FROM texts; RETURN NEW; END$$;
CREATE TABLE ontobus_released.archives (
    name text NOT NULL COLLATE pg_catalog."C",
    content bytea NOT NULL
);
ALTER TABLE ONLY ontobus_released.archives ALTER COLUMN content SET STATISTICS 0;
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
ALTER TABLE ONLY ontobus_released.records ALTER COLUMN skill SET STATISTICS 0;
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
INSERT INTO ontobus_released.archives VALUES ('20260220T090000Z-8743bf.jsonl.gz', '\x1f8b08000000000000ffcd58c96ee34610bde72b8cbe46a3e97dd1c90972c829cec1a74ce6d04b754498220592f28c61f8dfd3a4364a1625ca8e910104416c56b3de7b5dac45cfa82c9ad2ad6a347b468f684626280b68860861a0142696084ca5539a0ae9a454e86582ca6532f015d806d00441d164cd53bbbddb68834d8bcdd312d2c59f50d56591ae9755b984aac9a0f353d8457bf797ce74392f8bf64a08718309c6e825b968b205d48d5db49e6802f00993f4b9c7668671fafcdc7da3979f9e07e06b630553ce31c255484f751a07abb9dbc15f2dc31a7e0ff42148dfb142f7abea61858620d1f190888e9229cb45641a53238ce42698c892e3fa21cb73342b56793e41393c42ba402d16db94552b71c89a4e37f886664db582974ba700b6ca9ff6e7709ff907685e514c5bf2f6f6af10cb0a6e9a39dc04a81f5a448d6d5a062d8aa265bf7614fadcc5963b993242b5de4a30d9883bca7848d841fb8bfa7aa2598c96808c815a8747e89b15aefcde3e6e6388362af8b2a8570ba8f62bb1cc4377dd59d69f37cb2d852a01faf225fd5c4bdd39a3c2508ca778826e6d6ca022e8ebd7ddd9597fda47c257a4e346b7599164c9f3d9f6911794a25323b41266bc523238ca15b54c11051c3e24129360a3e3f0aeb33d8cbd090a2be8f355bb57eeaf81c0943b8b291626bd6be70273c878283007ed47c88dc152e6b54b71a9adf810b9431276093dc9ff283bb3a3dc9690ae83ecb72a05e6081d25a3e2ec0b3e643c46c703fb113a6ae771c03ad5281f6cbc42c76ff3b20bb46089a49e49b4d333400efb7ad053f12276ae141b8d3d6099ea2963ce482331557becc9536833f616bd2fd7f8b347e813b0fdda24498c82129e685c5dd7ee56f97059eb11a44c302ac71324544a2d84f72cf8e8c3fb083a8789e4cebd85e07d552eeabf5718473d8a27e71aebb13c853046d3a81556460375e9593da6152cb2a2ad13436cbd5dd5702613dfa69c4792ddbc5cd69defe67b71c6f9c94c71a2acf570f5ca4e6ff5b8bcf56e9d28715d669eaccb5b07b857dc06cbc12354c9f6d34159b890a3eed67b4e672982f7f58f6ac5353b93a5068d070264d8fefa0021ff67800cf61c3d24dbbee392cf8f168afe0842f972b1c8867aae77b0b5c2b8a080786781791b0ff2c6a6013ccdf410f8f173864ff8a8ab3cd3fc9da7caa6821b2dc8dba9921f84eab617ff78c6f43f663c322aaf060e36156da6bd61113cc403d859053e7551c3a5fbf5f4d4dbd23f9ddef2ab396a77efcc78d4dbbf3be2a1bf292e49c4a78a68a1c64b14718c3a7869984f1dcea8b1f2faee7d0e574c4bbfc3e1b8d4bab95022f95453b26f73ce97c823e38b25f2d8feb2a4c45227c063ae48e05c5ed3c8afdbc41d771182b65ea8c14671a3eca192bbed2e2f93d4611447a68418dd0f8b98fa671a7d1a14857054fa7770f4827a62387e23c71ad6ffe45c24c805e3e20a82a08d21467aee64daf80e82d45030e9f57d23419f97f5c83314d4e8d183bb8869dce469ce8b541a2379b89e62d58d9dadf53583cc7a17fac756018a9402079851d21b47715ae43b66ff02ac435447de150000');
INSERT INTO ontobus_released.deliveries VALUES ('desk', '@install:ticket', 'note', 0, NULL, NULL, 12);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '@folder:skills/desk', 'note', 0, NULL, '["desk","skills/desk","desk"]', 12);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '@timers', 'note', 0, NULL, '[["ticket",null,259200.0,"@after1"]]', 12);
INSERT INTO ontobus_released.deliveries VALUES ('reminder', '@folder:skills/reminder', 'note', 0, NULL, '["reminder","skills/reminder","reminder"]', 14);
INSERT INTO ontobus_released.deliveries VALUES ('reminder', '@timers', 'note', 0, NULL, '[["ticket","due",0.0,"@due1"]]', 14);
INSERT INTO ontobus_released.deliveries VALUES ('reminder', '18f637a4c6db2472a3717e4e@due1', 'ack', 0, NULL, NULL, 15);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '18f637a4c6db2472a3717e4e', 'ack', 0, NULL, NULL, 16);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '18f637a4c6db2472a3717e4e@after1', 'ack', 0, NULL, NULL, 17);
INSERT INTO ontobus_released.deliveries VALUES ('directory', '113e7701a15026b78256b667', 'ack', 0, NULL, NULL, 18);
INSERT INTO ontobus_released.deliveries VALUES ('directory', '@folder:skills/directory', 'note', 0, NULL, '["directory","skills/directory","directory"]', 18);
INSERT INTO ontobus_released.deliveries VALUES ('coach', '@folder:skills/coach', 'note', 0, NULL, '["coach","skills/coach","coach"]', 33);
INSERT INTO ontobus_released.deliveries VALUES ('directory', '18f637a6f873cdd677507547', 'ack', 0, NULL, NULL, 39);
INSERT INTO ontobus_released.deliveries VALUES ('directory', '18f637a6f9d4d538b26418a7', 'ack', 0, NULL, NULL, 40);
INSERT INTO ontobus_released.deliveries VALUES ('directory', '18f637a6fb4b7c63801ee658', 'ack', 0, NULL, NULL, 41);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '18f637a5f0ff8dc693c266b0', 'ack', 0, NULL, NULL, 43);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '18f637a5f1a2b5ec0471d446', 'ack', 0, NULL, NULL, 44);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '18f637a6ecabd48057561ff9', 'ack', 0, NULL, NULL, 45);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '18f637a6ed8be94c9cb63d14', 'ack', 0, NULL, NULL, 46);
INSERT INTO ontobus_released.deliveries VALUES ('echo', '@folder:skills/echo', 'note', 0, NULL, '["echo","skills/echo","echo"]', 60);
INSERT INTO ontobus_released.deliveries VALUES ('echo', '18f637a84d386d2bfebdaeaf', 'ack', 0, NULL, NULL, 61);
INSERT INTO ontobus_released.deliveries VALUES ('', '#loop:18f637a84d386d2bfebdaeaf', 'note', 2, NULL, NULL, 66);
INSERT INTO ontobus_released.deliveries VALUES ('echo', '18f637a85249c7972a5ecb38-0', 'ack', 0, NULL, NULL, 64);
INSERT INTO ontobus_released.deliveries VALUES ('echo', '18f637a8536a1ce5558ed873-0', 'ack', 0, NULL, NULL, 67);
INSERT INTO ontobus_released.deliveries VALUES ('coach', '18f637a6f23ec414cd0559ef', 'dead', 1, NULL, 'InvalidEntity', 71);
INSERT INTO ontobus_released.deliveries VALUES ('reminder', '18f637a6ecabd48057561ff9@due1', 'ack', 0, NULL, NULL, 73);
INSERT INTO ontobus_released.deliveries VALUES ('reminder', '18f637a6ed8be94c9cb63d14@due1', 'fail', 0, '2026-03-10T09:00:03.246510+00:00', 'Retry', 75);
INSERT INTO ontobus_released.deliveries VALUES ('reminder', '18f637a6ee0a5cb8128773ad@due1', 'dead', 1, NULL, 'GiveUp', 76);
INSERT INTO ontobus_released.deliveries VALUES ('reminder', '18f637a6eed8fde450a4ae5c@due1', 'fail', 1, '2026-03-05T10:00:03.391758+00:00', 'KeyError', 77);
INSERT INTO ontobus_released.deliveries VALUES ('coach', '18f637a6f11d6a6b7deef9ee', 'ack', 0, NULL, NULL, 78);
INSERT INTO ontobus_released.deliveries VALUES ('desk', '18f637a6ecabd48057561ff9@after1', 'ack', 0, NULL, NULL, 79);
INSERT INTO ontobus_released.deliveries VALUES ('helpdesk', '@folder:skills/desk', 'note', 0, NULL, '["helpdesk","skills/desk","desk"]', 79);
INSERT INTO ontobus_released.entities VALUES (10, 'ada', 'person', '{"id":"ada","type":"Person","properties":{"name":"Ada","phone":"555 0100","city":"Troms\u00f8","role":"gardener"},"created":"2026-01-01T09:00:00+00:00","updated":"2026-03-02T09:00:00.752959+00:00"}');
INSERT INTO ontobus_released.entities VALUES (11, 'early', 'ticket', '{"id":"early","type":"Ticket","properties":{"title":"Before the desk","status":"closed"},"created":"2026-01-05T09:00:01.312880+00:00","updated":"2026-03-01T09:00:00.084828+00:00"}');
INSERT INTO ontobus_released.entities VALUES (13, 'old', 'ticket', '{"id":"old","type":"Ticket","properties":{"title":"Old","status":"open","due":"2026-01-07T09:00:00Z"},"created":"2026-01-06T09:00:00.059029+00:00","updated":"2026-01-06T09:00:00.059029+00:00"}');
INSERT INTO ontobus_released.entities VALUES (14, 'overdue-old', 'note', '{"id":"overdue-old","type":"Note","properties":{"content":"Overdue"},"created":"2026-01-10T09:00:02.287483+00:00","updated":"2026-01-10T09:00:02.287483+00:00"}');
INSERT INTO ontobus_released.entities VALUES (19, 'held', 'ticket', '{"id":"held","type":"Ticket","properties":{"title":"Held","status":"closed"},"created":"2026-01-10T09:00:04.821808+00:00","updated":"2026-01-10T09:00:04.852989+00:00"}');
INSERT INTO ontobus_released.entities VALUES (22, 'unpushed', 'note', '{"id":"unpushed","type":"Note","properties":{"content":"From a laptop"},"created":"2026-01-20T09:00:00.125169+00:00","updated":"2026-01-20T09:00:00.125169+00:00"}');
INSERT INTO ontobus_released.entities VALUES (23, 'reminded', 'ticket', '{"id":"reminded","type":"Ticket","properties":{"title":"Reminded","status":"open","due":"2026-03-02T09:00:00Z"},"created":"2026-03-01T09:00:00.013763+00:00","updated":"2026-03-01T09:00:00.013763+00:00"}');
INSERT INTO ontobus_released.entities VALUES (24, 'deferred', 'ticket', '{"id":"deferred","type":"Ticket","properties":{"title":"Deferred","status":"open","due":"2026-03-02T09:00:00Z"},"created":"2026-03-01T09:00:00.032992+00:00","updated":"2026-03-01T09:00:00.032992+00:00"}');
INSERT INTO ontobus_released.entities VALUES (25, 'hopeless', 'ticket', '{"id":"hopeless","type":"Ticket","properties":{"title":"Hopeless","status":"open","due":"2026-03-02T09:00:00Z"},"created":"2026-03-01T09:00:00.044827+00:00","updated":"2026-03-01T09:00:00.044827+00:00"}');
INSERT INTO ontobus_released.entities VALUES (26, 'failing', 'ticket', '{"id":"failing","type":"Ticket","properties":{"title":"Failing","status":"open","due":"2026-03-02T09:00:00Z"},"created":"2026-03-01T09:00:00.052950+00:00","updated":"2026-03-01T09:00:00.052950+00:00"}');
INSERT INTO ontobus_released.entities VALUES (27, 'waiting', 'ticket', '{"id":"waiting","type":"Ticket","properties":{"title":"Waiting","status":"open","due":"2026-04-01T09:00:00Z"},"created":"2026-03-01T09:00:00.060740+00:00","updated":"2026-03-01T09:00:00.060740+00:00"}');
INSERT INTO ontobus_released.entities VALUES (30, 'row', 'goal', '{"id":"row","type":"Goal","properties":{"coach":"health","title":"Row daily"},"created":"2026-03-01T09:00:00.096758+00:00","updated":"2026-03-02T09:00:06.425972+00:00"}');
INSERT INTO ontobus_released.entities VALUES (31, 'untitled', 'goal', '{"id":"untitled","type":"Goal","properties":{"coach":"health"},"created":"2026-03-01T09:00:00.112896+00:00","updated":"2026-03-01T09:00:00.112896+00:00"}');
INSERT INTO ontobus_released.entities VALUES (32, 'save', 'goal', '{"id":"save","type":"Goal","properties":{"coach":"money","title":"Save"},"created":"2026-03-01T09:00:00.120645+00:00","updated":"2026-03-01T09:00:00.120645+00:00"}');
INSERT INTO ontobus_released.entities VALUES (33, 'oars', 'ticket', '{"id":"oars","type":"Ticket","properties":{"title":"Buy oars","status":"closed"},"created":"2026-03-01T09:00:00.194100+00:00","updated":"2026-03-01T09:00:00.194100+00:00"}');
INSERT INTO ontobus_released.entities VALUES (34, 'zoe', 'person', '{"id":"zoe","type":"Person","properties":{"name":"Zo\u00eb","city":"Linz","observations":["rows","sings","bakes"]},"created":"2026-03-01T09:00:00.219559+00:00","updated":"2026-03-01T09:00:03.769531+00:00"}');
INSERT INTO ontobus_released.entities VALUES (54, 'bob', 'person', '{"id":"bob","type":"Person","properties":{"name":"Bob"},"created":"2026-03-01T09:00:00.236917+00:00","updated":"2026-03-01T09:00:00.236917+00:00"}');
INSERT INTO ontobus_released.entities VALUES (59, 'echo-0', 'echo', '{"id":"echo-0","type":"Echo","properties":{},"created":"2026-03-02T09:00:02.120171+00:00","updated":"2026-03-02T09:00:02.120171+00:00"}');
INSERT INTO ontobus_released.entities VALUES (60, 'echo-1', 'echo', '{"id":"echo-1","type":"Echo","properties":{},"created":"2026-03-02T09:00:02.206841+00:00","updated":"2026-03-02T09:00:02.206841+00:00"}');
INSERT INTO ontobus_released.entities VALUES (63, 'echo-2', 'echo', '{"id":"echo-2","type":"Echo","properties":{},"created":"2026-03-02T09:00:02.223373+00:00","updated":"2026-03-02T09:00:02.223373+00:00"}');
INSERT INTO ontobus_released.entities VALUES (66, 'echo-3', 'echo', '{"id":"echo-3","type":"Echo","properties":{},"created":"2026-03-02T09:00:02.239833+00:00","updated":"2026-03-02T09:00:02.239833+00:00"}');
INSERT INTO ontobus_released.entities VALUES (69, 'twins', 'note', '{"id":"twins","type":"Note","properties":{"content":"Mine"},"created":"2026-03-02T09:00:02.255204+00:00","updated":"2026-03-02T09:00:02.255204+00:00"}');
INSERT INTO ontobus_released.entities VALUES (72, 'overdue-reminded', 'note', '{"id":"overdue-reminded","type":"Note","properties":{"content":"Overdue"},"created":"2026-03-05T09:00:03.225497+00:00","updated":"2026-03-05T09:00:03.225497+00:00"}');
INSERT INTO ontobus_released.feeds VALUES ('["coach","Goal",["created"],[[]],null,false,[[]],null,null,[],[],[null,[],[[["coach","$eq","health"]]],false],[]]', 1, 'coach', 79);
INSERT INTO ontobus_released.feeds VALUES ('8abf09219c40fd36559a8fa314d017fa', 2, 'directory', 79);
INSERT INTO ontobus_released.feeds VALUES ('["echo","Echo",["created"],[[]],null,true,[[]],null,null,[],[],[null,[],[[]],false],[]]', 3, 'echo', 79);
INSERT INTO ontobus_released.feeds VALUES ('da237b67fc0e2744c6cb93a25d416c8c', 4, 'desk', 79);
INSERT INTO ontobus_released.feeds VALUES ('2fec0101a176c7b756c0f777777da854', 5, 'desk', 79);
INSERT INTO ontobus_released.feeds VALUES ('b89861f2f20894546bd0c593053782b8', 6, 'desk', 79);
INSERT INTO ontobus_released.feeds VALUES ('fe04d1df362ddfac600ea4dbad4191ee', 7, 'reminder', 79);
INSERT INTO ontobus_released.feeds VALUES ('["sync","Person",["created"],[[]],null,false,[[]],null,null,[],[],[null,["phone"],[[]],false],[]]', 8, 'sync', 79);
INSERT INTO ontobus_released.fields VALUES ('status', 1);
INSERT INTO ontobus_released.fields VALUES ('texts', 2);
INSERT INTO ontobus_released.fields VALUES ('secrets f4e769f7', 3);
INSERT INTO ontobus_released.hosts VALUES ('"first:/srv/skills"', '{"schema":"87cdd69c6ce4","approved contracts":"aa210463dc67"}', '2026-12-31 03:14:47.203922+00');
INSERT INTO ontobus_released.pending VALUES (1, 32, 'save', 1);
INSERT INTO ontobus_released.pending VALUES (2, 51, NULL, 0);
INSERT INTO ontobus_released.pending VALUES (2, 53, 'ada', 0);
INSERT INTO ontobus_released.pending VALUES (2, 54, 'bob', 0);
INSERT INTO ontobus_released.pending VALUES (2, 55, 'ada', 0);
INSERT INTO ontobus_released.pending VALUES (2, 58, NULL, 0);
INSERT INTO ontobus_released.pending VALUES (3, 66, 'echo-3', 0);
INSERT INTO ontobus_released.pending VALUES (4, 19, 'held', -1768294804822);
INSERT INTO ontobus_released.pending VALUES (4, 24, 'deferred', 1772614800033);
INSERT INTO ontobus_released.pending VALUES (4, 25, 'hopeless', 1772614800045);
INSERT INTO ontobus_released.pending VALUES (4, 26, 'failing', 1772614800053);
INSERT INTO ontobus_released.pending VALUES (4, 27, 'waiting', 1772614800061);
INSERT INTO ontobus_released.pending VALUES (4, 33, 'oars', -1772614800195);
INSERT INTO ontobus_released.pending VALUES (5, 25, 'hopeless', 0);
INSERT INTO ontobus_released.pending VALUES (5, 26, 'failing', 0);
INSERT INTO ontobus_released.pending VALUES (5, 27, 'waiting', 0);
INSERT INTO ontobus_released.pending VALUES (5, 33, 'oars', 0);
INSERT INTO ontobus_released.pending VALUES (6, 28, 'early', 0);
INSERT INTO ontobus_released.pending VALUES (7, 24, 'deferred', 1772442000000);
INSERT INTO ontobus_released.pending VALUES (7, 26, 'failing', 1772442000000);
INSERT INTO ontobus_released.pending VALUES (7, 27, 'waiting', 1775034000000);
INSERT INTO ontobus_released.pending VALUES (8, 10, 'ada', 0);
INSERT INTO ontobus_released.pending VALUES (8, 34, 'zoe', 0);
INSERT INTO ontobus_released.pending VALUES (8, 35, 'bob', 0);
INSERT INTO ontobus_released.records VALUES (1, '18f637a6349881ad5a1a94c9', NULL, NULL, NULL, NULL, NULL, '2026-02-20T09:00:00.819439+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6349881ad5a1a94c9","skill":null,"level":"operator","compaction":{"archive":"20260220T090000Z-8743bf.jsonl.gz","before":"2026-02-01T00:00:00+00:00","until":"2026-01-21T09:00:00.000264+00:00","last_id":"18f637a5fb","foreign":["d5dbd0c86cce","9c54101a9766"]},"fold":"8743bf"},"op":"commit","timestamp":"2026-02-20T09:00:00.819439+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (2, '8743bf:0', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf:0","summary":{"writer":[null,null,null,"Person"],"acts":[["updated","city"]],"days":[["2026-01-02T09:00:00+00:00",1,[0]]]},"fold":"8743bf"},"op":"commit"}', NULL);
INSERT INTO ontobus_released.records VALUES (3, '8743bf:1', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf:1","summary":{"writer":[null,null,"operator","Note"],"acts":[["created",null],["deleted",null]],"days":[["2026-01-06T09:00:00+00:00",2,[0,1]]]},"fold":"8743bf"},"op":"commit"}', NULL);
INSERT INTO ontobus_released.records VALUES (4, '8743bf:2', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf:2","summary":{"writer":["tidy",null,"cooperative","Person"],"acts":[["updated","city"]],"days":[["2026-01-06T09:00:00+00:00",2,[0]]]},"fold":"8743bf"},"op":"commit"}', NULL);
INSERT INTO ontobus_released.records VALUES (5, '8743bf:3', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf:3","summary":{"writer":[null,null,"operator","Ticket"],"acts":[["updated","status"]],"days":[["2026-01-10T09:00:04+00:00",2,[0]]]},"fold":"8743bf"},"op":"commit"}', NULL);
INSERT INTO ontobus_released.records VALUES (6, '8743bf:4', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf:4","summary":{"writer":[null,null,"operator","Person"],"acts":[["updated","role"]],"days":[["2026-01-21T09:00:00+00:00",1,[0]]]},"fold":"8743bf"},"op":"commit"}', NULL);
INSERT INTO ontobus_released.records VALUES (7, '8743bf:5', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf:5","summary":{"consumer":"desk","handled":[["ticket","created",""],["ticket","created","@after1"]],"last":"2026-01-10T09:00:03.549851+00:00"},"fold":"8743bf"},"op":"commit"}', NULL);
INSERT INTO ontobus_released.records VALUES (8, '8743bf:6', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf:6","summary":{"consumer":"directory","handled":[["person","created",""]],"last":"2026-01-10T09:00:04.718571+00:00"},"fold":"8743bf"},"op":"commit"}', NULL);
INSERT INTO ontobus_released.records VALUES (9, '8743bf:7', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf:7","summary":{"consumer":"reminder","handled":[["ticket","created","@due1"]],"last":"2026-01-10T09:00:02.287483+00:00"},"fold":"8743bf"},"op":"commit"}', NULL);
INSERT INTO ontobus_released.records VALUES (10, '113e7701a15026b78256b667', 'created', 'person', 'ada', NULL, NULL, '2026-01-01T09:00:00+00:00', 0, '{"ontobus":{"v":1,"id":"113e7701a15026b78256b667","fold":"8743bf"},"op":"create","entity":{"id":"ada","type":"Person","properties":{"name":"Ada","phone":"555 0100","city":"Troms\u00f8","role":"gardener"},"created":"2026-01-01T09:00:00+00:00","updated":"2026-01-21T09:00:00.000264+00:00"},"timestamp":"2026-01-01T09:00:00+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (11, '18f637a45f3802959649d9f3', 'created', 'ticket', 'early', NULL, NULL, '2026-01-05T09:00:01.312880+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a45f3802959649d9f3","skill":null,"level":"operator","edit":{"new":true},"fold":"8743bf"},"op":"create","entity":{"id":"early","type":"Ticket","properties":{"title":"Before the desk","status":"open"},"created":"2026-01-05T09:00:01.312880+00:00","updated":"2026-01-05T09:00:01.312880+00:00"},"timestamp":"2026-01-05T09:00:01.312880+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (12, '18f637a4c183ffa1e6fd2ab0', NULL, NULL, NULL, NULL, NULL, '2026-01-05T09:00:02.958759+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a4c183ffa1e6fd2ab0","skill":null,"level":"operator","inbox":{"skill":"desk","consumer":"desk","folder":"skills/desk","timers":[["ticket",null,259200.0,"@after1"]]},"fold":"8743bf"},"op":"ack","consumer":"desk","event":"@install:ticket","timestamp":"2026-01-05T09:00:02.958759+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (13, '18f637a4c6db2472a3717e4e', 'created', 'ticket', 'old', NULL, NULL, '2026-01-06T09:00:00.059029+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a4c6db2472a3717e4e","skill":null,"level":"operator","edit":{"new":true},"fold":"8743bf"},"op":"create","entity":{"id":"old","type":"Ticket","properties":{"title":"Old","status":"open","due":"2026-01-07T09:00:00Z"},"created":"2026-01-06T09:00:00.059029+00:00","updated":"2026-01-06T09:00:00.059029+00:00"},"timestamp":"2026-01-06T09:00:00.059029+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (14, '18f637a559982f870798e2b1-0', 'created', 'note', 'overdue-old', NULL, 'reminder', '2026-01-10T09:00:02.287483+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a559982f870798e2b1-0","skill":"reminder","level":"cooperative","cause":"18f637a4c6db2472a3717e4e@due1","hops":1,"edit":{"new":true},"inbox":{"skill":"reminder","consumer":"reminder","folder":"skills/reminder","timers":[["ticket","due",0.0,"@due1"]]},"fold":"8743bf"},"op":"create","entity":{"id":"overdue-old","type":"Note","properties":{"content":"Overdue"},"created":"2026-01-10T09:00:02.287483+00:00","updated":"2026-01-10T09:00:02.287483+00:00"},"timestamp":"2026-01-10T09:00:02.287483+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (15, '8743bf.b', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf.b","fold":"8743bf"},"op":"ack","consumer":"reminder","event":"18f637a4c6db2472a3717e4e@due1"}', NULL);
INSERT INTO ontobus_released.records VALUES (16, '8743bf.d', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf.d","fold":"8743bf"},"op":"ack","consumer":"desk","event":"18f637a4c6db2472a3717e4e"}', NULL);
INSERT INTO ontobus_released.records VALUES (17, '8743bf.e', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf.e","fold":"8743bf"},"op":"ack","consumer":"desk","event":"18f637a4c6db2472a3717e4e@after1"}', NULL);
INSERT INTO ontobus_released.records VALUES (18, '8743bf.10', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{"ontobus":{"v":1,"id":"8743bf.10","inbox":{"skill":"directory","consumer":"directory","folder":"skills/directory"},"fold":"8743bf"},"op":"ack","consumer":"directory","event":"113e7701a15026b78256b667"}', NULL);
INSERT INTO ontobus_released.records VALUES (19, '18f637a5f0ff8dc693c266b0', 'created', 'ticket', 'held', NULL, NULL, '2026-01-10T09:00:04.821808+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a5f0ff8dc693c266b0","skill":null,"level":"operator","edit":{"new":true},"fold":"8743bf"},"op":"create","entity":{"id":"held","type":"Ticket","properties":{"title":"Held","status":"new"},"created":"2026-01-10T09:00:04.821808+00:00","updated":"2026-01-10T09:00:04.821808+00:00"},"timestamp":"2026-01-10T09:00:04.821808+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (20, '18f637a5f1a2b5ec0471d446', 'updated', 'ticket', 'held', NULL, NULL, '2026-01-10T09:00:04.837556+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a5f1a2b5ec0471d446","skill":null,"level":"operator","edit":{"was":{"status":"5dd8ac57"}},"fold":"8743bf"},"op":"update","id":"held","properties":{"status":"blocked"},"timestamp":"2026-01-10T09:00:04.837556+00:00"}', '["status"]');
INSERT INTO ontobus_released.records VALUES (21, '18f637a5f2e899196c4b6345', 'updated', 'ticket', 'held', NULL, NULL, '2026-01-10T09:00:04.852989+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a5f2e899196c4b6345","skill":null,"level":"operator","folded":true,"fold":"8743bf"},"op":"update","id":"held","properties":{"status":"closed"},"timestamp":"2026-01-10T09:00:04.852989+00:00"}', '["status"]');
INSERT INTO ontobus_released.records VALUES (22, '18f637a5fab92fe4d6c5fbc9', 'created', 'note', 'unpushed', NULL, NULL, '2026-01-20T09:00:00.125169+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a5fab92fe4d6c5fbc9","skill":null,"level":"operator","edit":{"new":true},"late":"8743bf"},"op":"create","entity":{"id":"unpushed","type":"Note","properties":{"content":"From a laptop"},"created":"2026-01-20T09:00:00.125169+00:00","updated":"2026-01-20T09:00:00.125169+00:00"},"timestamp":"2026-01-20T09:00:00.125169+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (23, '18f637a6ecabd48057561ff9', 'created', 'ticket', 'reminded', NULL, NULL, '2026-03-01T09:00:00.013763+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6ecabd48057561ff9","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"reminded","type":"Ticket","properties":{"title":"Reminded","status":"open","due":"2026-03-02T09:00:00Z"},"created":"2026-03-01T09:00:00.013763+00:00","updated":"2026-03-01T09:00:00.013763+00:00"},"timestamp":"2026-03-01T09:00:00.013763+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (24, '18f637a6ed8be94c9cb63d14', 'created', 'ticket', 'deferred', NULL, NULL, '2026-03-01T09:00:00.032992+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6ed8be94c9cb63d14","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"deferred","type":"Ticket","properties":{"title":"Deferred","status":"open","due":"2026-03-02T09:00:00Z"},"created":"2026-03-01T09:00:00.032992+00:00","updated":"2026-03-01T09:00:00.032992+00:00"},"timestamp":"2026-03-01T09:00:00.032992+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (25, '18f637a6ee0a5cb8128773ad', 'created', 'ticket', 'hopeless', NULL, NULL, '2026-03-01T09:00:00.044827+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6ee0a5cb8128773ad","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"hopeless","type":"Ticket","properties":{"title":"Hopeless","status":"open","due":"2026-03-02T09:00:00Z"},"created":"2026-03-01T09:00:00.044827+00:00","updated":"2026-03-01T09:00:00.044827+00:00"},"timestamp":"2026-03-01T09:00:00.044827+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (26, '18f637a6eed8fde450a4ae5c', 'created', 'ticket', 'failing', NULL, NULL, '2026-03-01T09:00:00.052950+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6eed8fde450a4ae5c","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"failing","type":"Ticket","properties":{"title":"Failing","status":"open","due":"2026-03-02T09:00:00Z"},"created":"2026-03-01T09:00:00.052950+00:00","updated":"2026-03-01T09:00:00.052950+00:00"},"timestamp":"2026-03-01T09:00:00.052950+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (27, '18f637a6ef7dbdcc3360c15e', 'created', 'ticket', 'waiting', NULL, NULL, '2026-03-01T09:00:00.060740+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6ef7dbdcc3360c15e","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"waiting","type":"Ticket","properties":{"title":"Waiting","status":"open","due":"2026-04-01T09:00:00Z"},"created":"2026-03-01T09:00:00.060740+00:00","updated":"2026-03-01T09:00:00.060740+00:00"},"timestamp":"2026-03-01T09:00:00.060740+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (28, '18f637a6efe41c3718dd914d', 'updated', 'ticket', 'early', NULL, NULL, '2026-03-01T09:00:00.072955+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6efe41c3718dd914d","skill":null,"level":"operator","edit":{"was":{"status":"ebf94b98"}}},"op":"update","id":"early","properties":{"status":"blocked"},"timestamp":"2026-03-01T09:00:00.072955+00:00"}', '["status"]');
INSERT INTO ontobus_released.records VALUES (29, '18f637a6f02110a5e1155b0f', 'updated', 'ticket', 'early', NULL, NULL, '2026-03-01T09:00:00.084828+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6f02110a5e1155b0f","skill":null,"level":"operator","edit":{"was":{"status":"c52c1940","title":"05d32ada"},"same":["title"]}},"op":"update","id":"early","properties":{"status":"closed","title":"Before the desk"},"timestamp":"2026-03-01T09:00:00.084828+00:00"}', '["status"]');
INSERT INTO ontobus_released.records VALUES (30, '18f637a6f11d6a6b7deef9ee', 'created', 'goal', 'row', NULL, NULL, '2026-03-01T09:00:00.096758+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6f11d6a6b7deef9ee","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"row","type":"Goal","properties":{"coach":"health","title":"Row"},"created":"2026-03-01T09:00:00.096758+00:00","updated":"2026-03-01T09:00:00.096758+00:00"},"timestamp":"2026-03-01T09:00:00.096758+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (31, '18f637a6f23ec414cd0559ef', 'created', 'goal', 'untitled', NULL, NULL, '2026-03-01T09:00:00.112896+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6f23ec414cd0559ef","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"untitled","type":"Goal","properties":{"coach":"health"},"created":"2026-03-01T09:00:00.112896+00:00","updated":"2026-03-01T09:00:00.112896+00:00"},"timestamp":"2026-03-01T09:00:00.112896+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (32, '18f637a6f2873f3f91756d29', 'created', 'goal', 'save', NULL, NULL, '2026-03-01T09:00:00.120645+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6f2873f3f91756d29","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"save","type":"Goal","properties":{"coach":"money","title":"Save"},"created":"2026-03-01T09:00:00.120645+00:00","updated":"2026-03-01T09:00:00.120645+00:00"},"timestamp":"2026-03-01T09:00:00.120645+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (33, '18f637a6f8cda5ea55c140f6', 'created', 'ticket', 'oars', NULL, 'coach', '2026-03-01T09:00:00.194100+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6f8cda5ea55c140f6","skill":"coach","level":"cooperative","edit":{"new":true},"inbox":{"skill":"coach","consumer":"coach","folder":"skills/coach"}},"op":"create","entity":{"id":"oars","type":"Ticket","properties":{"title":"Buy oars","status":"closed"},"created":"2026-03-01T09:00:00.194100+00:00","updated":"2026-03-01T09:00:00.194100+00:00"},"timestamp":"2026-03-01T09:00:00.194100+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (34, '18f637a6f873cdd677507547', 'created', 'person', 'zoe', NULL, NULL, '2026-03-01T09:00:00.219559+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6f873cdd677507547","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"zoe","type":"Person","properties":{"name":"Zo\u00eb","city":"Graz","nick":"Z","observations":["paints","rows"]},"created":"2026-03-01T09:00:00.219559+00:00","updated":"2026-03-01T09:00:00.219559+00:00"},"timestamp":"2026-03-01T09:00:00.219559+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (35, '18f637a6f9d4d538b26418a7', 'created', 'person', 'bob', NULL, NULL, '2026-03-01T09:00:00.236917+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6f9d4d538b26418a7","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"bob","type":"Person","properties":{"name":"Bob"},"created":"2026-03-01T09:00:00.236917+00:00","updated":"2026-03-01T09:00:00.236917+00:00"},"timestamp":"2026-03-01T09:00:00.236917+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (36, '18f637a6fa39b3a1323d9fe2', 'related', 'person', 'bob', 'ada', NULL, '2026-03-01T09:00:00.248773+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6fa39b3a1323d9fe2","skill":null,"level":"operator","edit":{"new":true}},"op":"relate","from":"bob","rel":"knows","to":"ada","properties":{"since":2020},"timestamp":"2026-03-01T09:00:00.248773+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (37, '18f637a6fa61839f1749baa7', NULL, 'person', 'bob', 'ada', NULL, '2026-03-01T09:00:00.250177+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6fa61839f1749baa7","skill":null,"level":"operator","edit":{"whole":"ed5cc6a0"}},"op":"relate","from":"bob","rel":"knows","to":"ada","properties":{"since":2021},"timestamp":"2026-03-01T09:00:00.250177+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (38, '18f637a6fb4b7c63801ee658', 'created', 'person', 'eve', NULL, NULL, '2026-03-01T09:00:00.269072+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a6fb4b7c63801ee658","skill":null,"level":"operator","edit":{"new":true},"purged":true},"op":"create","timestamp":"2026-03-01T09:00:00.269072+00:00","entity":{"id":"eve","type":"Person","created":"2026-03-01T09:00:00.269072+00:00","updated":"2026-03-01T09:00:00.269072+00:00","properties":{}}}', NULL);
INSERT INTO ontobus_released.records VALUES (39, '18f637a74fd5418a03fa2334-0', NULL, NULL, NULL, NULL, 'directory', '2026-03-01T09:00:01.668116+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a74fd5418a03fa2334-0","skill":"directory","level":"cooperative","txn":"18f637a74fd5418a03fa2334"},"op":"ack","consumer":"directory","event":"18f637a6f873cdd677507547","timestamp":"2026-03-01T09:00:01.668116+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (40, '18f637a74fd5418a03fa2334-1', NULL, NULL, NULL, NULL, 'directory', '2026-03-01T09:00:01.668116+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a74fd5418a03fa2334-1","skill":"directory","level":"cooperative","txn":"18f637a74fd5418a03fa2334"},"op":"ack","consumer":"directory","event":"18f637a6f9d4d538b26418a7","timestamp":"2026-03-01T09:00:01.668116+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (41, '18f637a74fd5418a03fa2334-2', NULL, NULL, NULL, NULL, 'directory', '2026-03-01T09:00:01.668116+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a74fd5418a03fa2334-2","skill":"directory","level":"cooperative","txn":"18f637a74fd5418a03fa2334"},"op":"ack","consumer":"directory","event":"18f637a6fb4b7c63801ee658","timestamp":"2026-03-01T09:00:01.668116+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (42, '18f637a74fd5418a03fa2334-3', NULL, NULL, NULL, NULL, 'directory', '2026-03-01T09:00:01.668116+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a74fd5418a03fa2334-3","skill":"directory","level":"cooperative","txn":"18f637a74fd5418a03fa2334"},"op":"commit","timestamp":"2026-03-01T09:00:01.668116+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (43, '18f637a7bbeba48ca7948738-0', NULL, NULL, NULL, NULL, 'desk', '2026-03-01T09:00:03.475802+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7bbeba48ca7948738-0","skill":"desk","level":"cooperative","txn":"18f637a7bbeba48ca7948738"},"op":"ack","consumer":"desk","event":"18f637a5f0ff8dc693c266b0","timestamp":"2026-03-01T09:00:03.475802+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (44, '18f637a7bbeba48ca7948738-1', NULL, NULL, NULL, NULL, 'desk', '2026-03-01T09:00:03.475802+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7bbeba48ca7948738-1","skill":"desk","level":"cooperative","txn":"18f637a7bbeba48ca7948738"},"op":"ack","consumer":"desk","event":"18f637a5f1a2b5ec0471d446","timestamp":"2026-03-01T09:00:03.475802+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (45, '18f637a7bbeba48ca7948738-2', NULL, NULL, NULL, NULL, 'desk', '2026-03-01T09:00:03.475802+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7bbeba48ca7948738-2","skill":"desk","level":"cooperative","txn":"18f637a7bbeba48ca7948738"},"op":"ack","consumer":"desk","event":"18f637a6ecabd48057561ff9","timestamp":"2026-03-01T09:00:03.475802+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (46, '18f637a7bbeba48ca7948738-3', NULL, NULL, NULL, NULL, 'desk', '2026-03-01T09:00:03.475802+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7bbeba48ca7948738-3","skill":"desk","level":"cooperative","txn":"18f637a7bbeba48ca7948738"},"op":"ack","consumer":"desk","event":"18f637a6ed8be94c9cb63d14","timestamp":"2026-03-01T09:00:03.475802+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (47, '18f637a7bbeba48ca7948738-4', NULL, NULL, NULL, NULL, 'desk', '2026-03-01T09:00:03.475802+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7bbeba48ca7948738-4","skill":"desk","level":"cooperative","txn":"18f637a7bbeba48ca7948738"},"op":"commit","timestamp":"2026-03-01T09:00:03.475802+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (48, '18f637a7c673949ab75ebb86', 'updated', 'person', 'zoe', NULL, NULL, '2026-03-01T09:00:03.670197+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7c673949ab75ebb86","skill":null,"level":"operator","edit":{"was":{"city":"99e6985f","observations":"bfa01f13"},"added":["9bc9abdc"],"removed":[]}},"op":"update","id":"zoe","properties":{"city":"Linz","observations":["paints","rows","sings"]},"timestamp":"2026-03-01T09:00:03.670197+00:00"}', '["city","observations"]');
INSERT INTO ontobus_released.records VALUES (49, '18f637a7cc6e3daeb72dccda', 'updated', 'person', 'zoe', NULL, NULL, '2026-03-01T09:00:03.769531+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7cc6e3daeb72dccda","skill":null,"level":"operator","edit":{"was":{"observations":"bfa01f13","nick":"51bcbfa6"},"added":["5769157f"],"removed":["3ce088c7"],"whole":"e7ea7d16"}},"op":"create","entity":{"id":"zoe","type":"Person","properties":{"name":"Zo\u00eb","city":"Graz","observations":["rows","bakes"]},"created":"2026-03-01T09:00:00.219559+00:00","updated":"2026-03-01T09:00:03.769531+00:00"},"timestamp":"2026-03-01T09:00:03.769531+00:00"}', '{"changed":["observations","nick"],"values":{"observations":["rows","sings","bakes"]}}');
INSERT INTO ontobus_released.records VALUES (50, '18f637a7cff2dbb35b330e2f-0', 'unrelated', 'person', 'bob', 'ada', 'tidy', '2026-03-02T09:00:00.003646+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7cff2dbb35b330e2f-0","skill":"tidy","level":"cooperative","txn":"18f637a7cff2dbb35b330e2f"},"op":"unrelate","from":"bob","rel":"knows","to":"ada","timestamp":"2026-03-02T09:00:00.003646+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (51, '18f637a7cff2dbb35b330e2f-1', 'deleted', 'person', 'bob', NULL, 'tidy', '2026-03-02T09:00:00.003646+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7cff2dbb35b330e2f-1","skill":"tidy","level":"cooperative","txn":"18f637a7cff2dbb35b330e2f","edit":{"whole":"bb1d318d"}},"op":"delete","id":"bob","timestamp":"2026-03-02T09:00:00.003646+00:00"}', '{"id":"bob","type":"Person","properties":{"name":"Bob"},"created":"2026-03-01T09:00:00.236917+00:00","updated":"2026-03-01T09:00:00.236917+00:00"}');
INSERT INTO ontobus_released.records VALUES (52, '18f637a7cff2dbb35b330e2f-2', NULL, NULL, NULL, NULL, 'tidy', '2026-03-02T09:00:00.003646+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7cff2dbb35b330e2f-2","skill":"tidy","level":"cooperative","txn":"18f637a7cff2dbb35b330e2f"},"op":"commit","timestamp":"2026-03-02T09:00:00.003646+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (53, '18f637a7d0ec1da004d07459', 'updated', 'person', 'ada', NULL, 'tidy', '2026-03-02T09:00:00.020092+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7d0ec1da004d07459","skill":"tidy","level":"cooperative","edit":{"was":{"name":"b8d3ccdf"}}},"op":"update","id":"ada","properties":{"name":"ADA"},"timestamp":"2026-03-02T09:00:00.020092+00:00"}', '["name"]');
INSERT INTO ontobus_released.records VALUES (54, '18f637a7fb405d90984a6c4f-0', 'created', 'person', 'bob', NULL, NULL, '2026-03-02T09:00:00.752959+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7fb405d90984a6c4f-0","skill":null,"level":"operator","txn":"18f637a7fb405d90984a6c4f","edit":{"new":true},"restores":{"creation":"18f637a6f9d4d538b26418a7","creator":null,"deleted":"2026-03-02T09:00:00.003646+00:00"},"reverts":"tidy"},"op":"create","entity":{"id":"bob","type":"Person","properties":{"name":"Bob"},"created":"2026-03-01T09:00:00.236917+00:00","updated":"2026-03-01T09:00:00.236917+00:00"},"timestamp":"2026-03-02T09:00:00.752959+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (55, '18f637a7fb405d90984a6c4f-1', 'updated', 'person', 'ada', NULL, NULL, '2026-03-02T09:00:00.752959+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7fb405d90984a6c4f-1","skill":null,"level":"operator","txn":"18f637a7fb405d90984a6c4f","edit":{"was":{"name":"151aae9d"}},"reverts":"tidy"},"op":"update","id":"ada","properties":{"name":"Ada"},"timestamp":"2026-03-02T09:00:00.752959+00:00"}', '["name"]');
INSERT INTO ontobus_released.records VALUES (56, '18f637a7fb405d90984a6c4f-2', 'related', 'person', 'bob', 'ada', NULL, '2026-03-02T09:00:00.752959+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7fb405d90984a6c4f-2","skill":null,"level":"operator","txn":"18f637a7fb405d90984a6c4f","edit":{"new":true},"reverts":"tidy"},"op":"relate","from":"bob","rel":"knows","to":"ada","properties":{"since":2021},"timestamp":"2026-03-02T09:00:00.752959+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (57, '18f637a7fb405d90984a6c4f-3', NULL, NULL, NULL, NULL, NULL, '2026-03-02T09:00:00.752959+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a7fb405d90984a6c4f-3","skill":null,"level":"operator","txn":"18f637a7fb405d90984a6c4f"},"op":"commit","timestamp":"2026-03-02T09:00:00.752959+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (58, '18f637a83a753b68bb1d65c2', 'deleted', 'person', 'eve', NULL, NULL, '2026-03-02T09:00:01.801013+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a83a753b68bb1d65c2","skill":null,"level":"operator","edit":{},"purged":true},"op":"delete","id":"eve","timestamp":"2026-03-02T09:00:01.801013+00:00"}', '{"id":"eve","type":"Person","created":"2026-03-01T09:00:00.269072+00:00","updated":"2026-03-01T09:00:00.269072+00:00","properties":{}}');
INSERT INTO ontobus_released.records VALUES (59, '18f637a84d386d2bfebdaeaf', 'created', 'echo', 'echo-0', NULL, NULL, '2026-03-02T09:00:02.120171+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a84d386d2bfebdaeaf","skill":null,"level":"operator","edit":{"new":true}},"op":"create","entity":{"id":"echo-0","type":"Echo","properties":{},"created":"2026-03-02T09:00:02.120171+00:00","updated":"2026-03-02T09:00:02.120171+00:00"},"timestamp":"2026-03-02T09:00:02.120171+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (60, '18f637a85249c7972a5ecb38-0', 'created', 'echo', 'echo-1', NULL, 'echo', '2026-03-02T09:00:02.206841+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a85249c7972a5ecb38-0","skill":"echo","level":"cooperative","cause":"18f637a84d386d2bfebdaeaf","hops":1,"txn":"18f637a85249c7972a5ecb38","edit":{"new":true},"inbox":{"skill":"echo","consumer":"echo","folder":"skills/echo"}},"op":"create","entity":{"id":"echo-1","type":"Echo","properties":{},"created":"2026-03-02T09:00:02.206841+00:00","updated":"2026-03-02T09:00:02.206841+00:00"},"timestamp":"2026-03-02T09:00:02.206841+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (61, '18f637a85249c7972a5ecb38-1', NULL, NULL, NULL, NULL, 'echo', '2026-03-02T09:00:02.206841+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a85249c7972a5ecb38-1","skill":"echo","level":"cooperative","cause":"18f637a84d386d2bfebdaeaf","hops":1,"txn":"18f637a85249c7972a5ecb38"},"op":"ack","consumer":"echo","event":"18f637a84d386d2bfebdaeaf","timestamp":"2026-03-02T09:00:02.206841+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (62, '18f637a85249c7972a5ecb38-2', NULL, NULL, NULL, NULL, 'echo', '2026-03-02T09:00:02.206841+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a85249c7972a5ecb38-2","skill":"echo","level":"cooperative","cause":"18f637a84d386d2bfebdaeaf","hops":1,"txn":"18f637a85249c7972a5ecb38"},"op":"commit","timestamp":"2026-03-02T09:00:02.206841+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (63, '18f637a8536a1ce5558ed873-0', 'created', 'echo', 'echo-2', NULL, 'echo', '2026-03-02T09:00:02.223373+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a8536a1ce5558ed873-0","skill":"echo","level":"cooperative","cause":"18f637a85249c7972a5ecb38-0","hops":2,"loop":"18f637a84d386d2bfebdaeaf","txn":"18f637a8536a1ce5558ed873","edit":{"new":true}},"op":"create","entity":{"id":"echo-2","type":"Echo","properties":{},"created":"2026-03-02T09:00:02.223373+00:00","updated":"2026-03-02T09:00:02.223373+00:00"},"timestamp":"2026-03-02T09:00:02.223373+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (64, '18f637a8536a1ce5558ed873-1', NULL, NULL, NULL, NULL, 'echo', '2026-03-02T09:00:02.223373+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a8536a1ce5558ed873-1","skill":"echo","level":"cooperative","cause":"18f637a85249c7972a5ecb38-0","hops":2,"loop":"18f637a84d386d2bfebdaeaf","txn":"18f637a8536a1ce5558ed873"},"op":"ack","consumer":"echo","event":"18f637a85249c7972a5ecb38-0","timestamp":"2026-03-02T09:00:02.223373+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (65, '18f637a8536a1ce5558ed873-2', NULL, NULL, NULL, NULL, 'echo', '2026-03-02T09:00:02.223373+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a8536a1ce5558ed873-2","skill":"echo","level":"cooperative","cause":"18f637a85249c7972a5ecb38-0","hops":2,"loop":"18f637a84d386d2bfebdaeaf","txn":"18f637a8536a1ce5558ed873"},"op":"commit","timestamp":"2026-03-02T09:00:02.223373+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (66, '18f637a854ee57bda1308b15-0', 'created', 'echo', 'echo-3', NULL, 'echo', '2026-03-02T09:00:02.239833+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a854ee57bda1308b15-0","skill":"echo","level":"cooperative","cause":"18f637a8536a1ce5558ed873-0","hops":3,"loop":"18f637a84d386d2bfebdaeaf","txn":"18f637a854ee57bda1308b15","edit":{"new":true}},"op":"create","entity":{"id":"echo-3","type":"Echo","properties":{},"created":"2026-03-02T09:00:02.239833+00:00","updated":"2026-03-02T09:00:02.239833+00:00"},"timestamp":"2026-03-02T09:00:02.239833+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (67, '18f637a854ee57bda1308b15-1', NULL, NULL, NULL, NULL, 'echo', '2026-03-02T09:00:02.239833+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a854ee57bda1308b15-1","skill":"echo","level":"cooperative","cause":"18f637a8536a1ce5558ed873-0","hops":3,"loop":"18f637a84d386d2bfebdaeaf","txn":"18f637a854ee57bda1308b15"},"op":"ack","consumer":"echo","event":"18f637a8536a1ce5558ed873-0","timestamp":"2026-03-02T09:00:02.239833+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (68, '18f637a854ee57bda1308b15-2', NULL, NULL, NULL, NULL, 'echo', '2026-03-02T09:00:02.239833+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a854ee57bda1308b15-2","skill":"echo","level":"cooperative","cause":"18f637a8536a1ce5558ed873-0","hops":3,"loop":"18f637a84d386d2bfebdaeaf","txn":"18f637a854ee57bda1308b15"},"op":"commit","timestamp":"2026-03-02T09:00:02.239833+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (69, '18f637a85593f2d1ea097734', 'created', 'note', 'twins', NULL, 'twin', '2026-03-02T09:00:02.255204+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a85593f2d1ea097734","skill":"twin","level":"cooperative","folder":"skills/twin-b","edit":{"new":true}},"op":"create","entity":{"id":"twins","type":"Note","properties":{"content":"Mine"},"created":"2026-03-02T09:00:02.255204+00:00","updated":"2026-03-02T09:00:02.255204+00:00"},"timestamp":"2026-03-02T09:00:02.255204+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (70, '18f637a94e9cfcff9fd46434', 'updated', 'goal', 'row', NULL, 'coach', '2026-03-02T09:00:06.425972+00:00', 0, '{"ontobus":{"v":1,"id":"18f637a94e9cfcff9fd46434","skill":"coach","level":"hosted","edit":{"was":{"title":"eab26e98"}}},"op":"update","id":"row","properties":{"title":"Row daily"},"timestamp":"2026-03-02T09:00:06.425972+00:00"}', '["title"]');
INSERT INTO ontobus_released.records VALUES (71, '18f637ab142dd675853246d6', NULL, NULL, NULL, NULL, 'coach', '2026-03-05T09:00:01.919061+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ab142dd675853246d6","skill":"coach","level":"cooperative"},"op":"dead","consumer":"coach","event":"18f637a6f23ec414cd0559ef","attempts":1,"error":"InvalidEntity","due":null,"reason":"missing required property ''title'' (by Goal in skills/coach/schema.yaml)","about":"untitled","timestamp":"2026-03-05T09:00:01.919061+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (72, '18f637ab62dec79a064ccddc-0', 'created', 'note', 'overdue-reminded', NULL, 'reminder', '2026-03-05T09:00:03.225497+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ab62dec79a064ccddc-0","skill":"reminder","level":"cooperative","cause":"18f637a6ecabd48057561ff9@due1","hops":1,"txn":"18f637ab62dec79a064ccddc","edit":{"new":true}},"op":"create","entity":{"id":"overdue-reminded","type":"Note","properties":{"content":"Overdue"},"created":"2026-03-05T09:00:03.225497+00:00","updated":"2026-03-05T09:00:03.225497+00:00"},"timestamp":"2026-03-05T09:00:03.225497+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (73, '18f637ab62dec79a064ccddc-1', NULL, NULL, NULL, NULL, 'reminder', '2026-03-05T09:00:03.225497+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ab62dec79a064ccddc-1","skill":"reminder","level":"cooperative","cause":"18f637a6ecabd48057561ff9@due1","hops":1,"txn":"18f637ab62dec79a064ccddc"},"op":"ack","consumer":"reminder","event":"18f637a6ecabd48057561ff9@due1","timestamp":"2026-03-05T09:00:03.225497+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (74, '18f637ab62dec79a064ccddc-2', NULL, NULL, NULL, NULL, 'reminder', '2026-03-05T09:00:03.225497+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ab62dec79a064ccddc-2","skill":"reminder","level":"cooperative","cause":"18f637a6ecabd48057561ff9@due1","hops":1,"txn":"18f637ab62dec79a064ccddc"},"op":"commit","timestamp":"2026-03-05T09:00:03.225497+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (75, '18f637ab6323a096acded93e', NULL, NULL, NULL, NULL, 'reminder', '2026-03-05T09:00:03.246758+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ab6323a096acded93e","skill":"reminder","level":"cooperative"},"op":"fail","consumer":"reminder","event":"18f637a6ed8be94c9cb63d14@due1","attempts":0,"error":"Retry","due":"2026-03-10T09:00:03.246510+00:00","deferrals":1,"timestamp":"2026-03-05T09:00:03.246758+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (76, '18f637ab6a59881ebe94c1b1', NULL, NULL, NULL, NULL, 'reminder', '2026-03-05T09:00:03.358733+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ab6a59881ebe94c1b1","skill":"reminder","level":"cooperative"},"op":"dead","consumer":"reminder","event":"18f637a6ee0a5cb8128773ad@due1","attempts":1,"error":"GiveUp","due":null,"reason":"no one to remind","about":"hopeless","timestamp":"2026-03-05T09:00:03.358733+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (77, '18f637ab6b44145d25c78996', NULL, NULL, NULL, NULL, 'reminder', '2026-03-05T09:00:03.391958+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ab6b44145d25c78996","skill":"reminder","level":"cooperative"},"op":"fail","consumer":"reminder","event":"18f637a6eed8fde450a4ae5c@due1","attempts":1,"error":"KeyError","due":"2026-03-05T10:00:03.391758+00:00","conflicts":1,"seconds":0,"timestamp":"2026-03-05T09:00:03.391958+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (78, '18f637ab78fa9e4fa8b2dce5', NULL, NULL, NULL, NULL, 'coach', '2026-03-05T09:00:03.601673+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ab78fa9e4fa8b2dce5","skill":"coach","level":"cooperative"},"op":"ack","consumer":"coach","event":"18f637a6f11d6a6b7deef9ee","timestamp":"2026-03-05T09:00:03.601673+00:00"}', NULL);
INSERT INTO ontobus_released.records VALUES (79, '18f637ad54c75b2caf7a52b3', NULL, NULL, NULL, NULL, 'helpdesk', '2026-03-05T09:00:11.585081+00:00', 0, '{"ontobus":{"v":1,"id":"18f637ad54c75b2caf7a52b3","skill":"helpdesk","level":"cooperative","inbox":{"skill":"helpdesk","consumer":"desk","folder":"skills/desk"}},"op":"ack","consumer":"desk","event":"18f637a6ecabd48057561ff9@after1","timestamp":"2026-03-05T09:00:11.585081+00:00"}', NULL);
INSERT INTO ontobus_released.relations VALUES (56, 'bob', 'knows', 'ada', '{"from":"bob","rel":"knows","to":"ada","properties":{"since":2021}}');
INSERT INTO ontobus_released.terms VALUES (1, '\x73636c6f736564', 'ticket', 11);
INSERT INTO ontobus_released.terms VALUES (1, '\x736f70656e', 'ticket', 13);
INSERT INTO ontobus_released.terms VALUES (1, '\x73636c6f736564', 'ticket', 19);
INSERT INTO ontobus_released.terms VALUES (1, '\x736f70656e', 'ticket', 23);
INSERT INTO ontobus_released.terms VALUES (1, '\x736f70656e', 'ticket', 24);
INSERT INTO ontobus_released.terms VALUES (1, '\x736f70656e', 'ticket', 25);
INSERT INTO ontobus_released.terms VALUES (1, '\x736f70656e', 'ticket', 26);
INSERT INTO ontobus_released.terms VALUES (1, '\x736f70656e', 'ticket', 27);
INSERT INTO ontobus_released.terms VALUES (1, '\x73636c6f736564', 'ticket', 33);
INSERT INTO ontobus_released.texts VALUES (10, 'ada
person
name: ada
phone: 555 0100
city: tromsø
role: gardener');
INSERT INTO ontobus_released.texts VALUES (11, 'early
ticket
title: before the desk
status: closed');
INSERT INTO ontobus_released.texts VALUES (13, 'old
ticket
title: old
status: open
due: 2026-01-07t09:00:00z');
INSERT INTO ontobus_released.texts VALUES (14, 'overdue-old
note
content: overdue');
INSERT INTO ontobus_released.texts VALUES (19, 'held
ticket
title: held
status: closed');
INSERT INTO ontobus_released.texts VALUES (22, 'unpushed
note
content: from a laptop');
INSERT INTO ontobus_released.texts VALUES (23, 'reminded
ticket
title: reminded
status: open
due: 2026-03-02t09:00:00z');
INSERT INTO ontobus_released.texts VALUES (24, 'deferred
ticket
title: deferred
status: open
due: 2026-03-02t09:00:00z');
INSERT INTO ontobus_released.texts VALUES (25, 'hopeless
ticket
title: hopeless
status: open
due: 2026-03-02t09:00:00z');
INSERT INTO ontobus_released.texts VALUES (26, 'failing
ticket
title: failing
status: open
due: 2026-03-02t09:00:00z');
INSERT INTO ontobus_released.texts VALUES (27, 'waiting
ticket
title: waiting
status: open
due: 2026-04-01t09:00:00z');
INSERT INTO ontobus_released.texts VALUES (30, 'row
goal
coach: health
title: row daily');
INSERT INTO ontobus_released.texts VALUES (31, 'untitled
goal
coach: health');
INSERT INTO ontobus_released.texts VALUES (32, 'save
goal
coach: money
title: save');
INSERT INTO ontobus_released.texts VALUES (33, 'oars
ticket
title: buy oars
status: closed');
INSERT INTO ontobus_released.texts VALUES (34, 'zoe
person
name: zoe
city: linz
observations: ["rows", "sings", "bakes"]');
INSERT INTO ontobus_released.texts VALUES (54, 'bob
person
name: bob');
INSERT INTO ontobus_released.texts VALUES (59, 'echo-0
echo');
INSERT INTO ontobus_released.texts VALUES (60, 'echo-1
echo');
INSERT INTO ontobus_released.texts VALUES (63, 'echo-2
echo');
INSERT INTO ontobus_released.texts VALUES (66, 'echo-3
echo');
INSERT INTO ontobus_released.texts VALUES (69, 'twins
note
content: mine');
INSERT INTO ontobus_released.texts VALUES (72, 'overdue-reminded
note
content: overdue');
INSERT INTO ontobus_released.trail VALUES ('0e9ccf6c09026079599ba1e313d1ec5f', '["desk","cooperative","used","read","Ticket",null,null]', '"2026-03-05T09:00:05.502859+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('7020f46d0ec87fd47158010ebec13987', '["reminder","cooperative","used","write","Note",null,null]', '"2026-03-05T09:00:03.235071+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('66df7f542b69c36bd35e4053a18b14fe', '["coach","cooperative","used","read","Goal",null,null]', '"2026-03-05T09:00:01.909134+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('553c555af6b4b21d4e963dc236661582', '["stranger","cooperative","observed","read","Echo",null,null]', '"2026-03-02T09:00:12.111038+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('19dbbdfe0ad745554ad2d94fb0ea4d54', '["directory","cooperative","used","read","Person",null,null]', '"2026-03-02T09:00:11.013704+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('795edcaa5732c7acfe4c926c0f975da9', '["twin","cooperative in skills/twin-b","used","write","Note",null,null]', '"2026-03-02T09:00:02.260744+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('5c420e2da5b6be2c2545e3fce4635f43', '["echo","cooperative","used","write","Echo",null,null]', '"2026-03-02T09:00:02.220110+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('e18a1175c55df0d29b734fbb8824f222', '["tidy","cooperative","used","update","Person","name",null]', '"2026-03-02T09:00:00.020990+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('ed27a460b365fce5232275f378aa6eb4', '["coach","cooperative","refused","write","Ticket","(outside its filter)","contract"]', '"2026-03-02T09:00:10.189013+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('7138698f1cc8825237daae66d634d86f', '["reminder","cooperative","used","read","Ticket",null,null]', '"2026-03-05T09:00:01.880895+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('1354423829ba9702d8759a9a3f813437', '["coach","hosted","used","update","Goal","title",null]', '"2026-03-02T09:00:06.455607+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('e387b750b5c6c37e08d4c5f62e9fd45e', '["echo","cooperative","used","read","Echo",null,null]', '"2026-03-02T09:00:02.204800+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('d504b70f30133a0840d254777b7b6afb', '["tidy","cooperative","used","write","Person",null,null]', '"2026-03-02T09:00:00.016891+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('48ad4ea664e56a8f8411dea6b8dac4c9', '["desk","cooperative","used","read","Ticket",null,null]', '"2026-03-01T09:00:02.655528+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('de42921c6e50862fd136199514893d46', '["directory","cooperative","used","read","Person",null,null]', '"2026-03-01T09:00:01.505274+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('cae4c8f9ccbaca559e9a6678f15e906f', '["coach","hosted","refused","read","Person",null,"contract"]', '"2026-03-02T09:00:08.447123+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('232046d980c6ba31435c92e5d8c59cef', '["coach","cooperative","used","write","Ticket",null,null]', '"2026-03-01T09:00:00.216936+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('c906b7d945a539990a3f4b19ee7320b3', '["directory","cooperative","used","read","Person",null,null]', '"2026-01-10T09:00:04.592183+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('e0fe370f6d578159d3eb21b85c153992', '["desk","cooperative","used","read","Ticket",null,null]', '"2026-01-10T09:00:03.368674+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('f95aa235e8429fca3435aec24c6f4004', '["reminder","cooperative","used","write","Note",null,null]', '"2026-01-10T09:00:02.344585+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('074e92962032f1cf4375f0388c0567ef', '["tidy","cooperative","used","update","Person","city",null]', '"2026-01-06T09:00:00.241765+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('d163741bf3f9af55314b957e42cf9e1a', '["reminder","cooperative","used","read","Ticket",null,null]', '"2026-01-10T09:00:01.175872+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('1bfc7e482b74bb1c9079d5e19e4a5a19', '["helpdesk","cooperative","used","read","Ticket",null,null]', '"2026-03-05T09:30:05.508659+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('04a5584263c4e966050912705dbb3b6f', '["directory","cooperative","used","read","Person",null,null]', '"2026-03-05T09:30:05.572358+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('d52914f5bdc676aa752678ac160907a4', '["echo","cooperative","used","read","Echo",null,null]', '"2026-03-05T09:30:05.705421+00:00"', 1);
INSERT INTO ontobus_released.trail VALUES ('b95dfa35f7988ccb87b30f3a25c80222', '["tidy","cooperative","used","read","Person",null,null]', '"2026-03-05T09:30:05.784107+00:00"', 1);
INSERT INTO ontobus_released.version VALUES (1);
ALTER TABLE ONLY ontobus_released.archives
    ADD CONSTRAINT archives_pkey PRIMARY KEY (name);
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
CREATE INDEX records_by_creator ON ontobus_released.records USING btree (skill, kind, seq) WHERE ((event = 'created'::text) AND (skill IS NOT NULL));
CREATE INDEX records_by_entity ON ontobus_released.records USING btree (entity) WHERE (entity IS NOT NULL);
CREATE INDEX records_by_id ON ontobus_released.records USING btree (id);
CREATE INDEX records_by_life ON ontobus_released.records USING btree (entity, event) WHERE ((event = 'created'::text) OR (event = 'deleted'::text));
CREATE INDEX records_by_other ON ontobus_released.records USING btree (other) WHERE (other IS NOT NULL);
CREATE INDEX records_by_writer ON ontobus_released.records USING btree (skill, seq, kind, "time") WHERE ((skill IS NOT NULL) AND (entity IS NOT NULL));
CREATE INDEX relations_by_target ON ontobus_released.relations USING btree (target, rel, source);
CREATE INDEX texts_by_trigram ON ontobus_released.texts USING gin (text ontobus.gin_trgm_ops);
CREATE TRIGGER clear_texts BEFORE INSERT ON ontobus_released.fields FOR EACH ROW WHEN ((new.name = 'texts'::text)) EXECUTE FUNCTION ontobus_released.clear_texts();
GRANT USAGE ON SCHEMA ontobus TO PUBLIC;
