# Each command's exit code on 0.2.0/, and the keys that 0.1.0-keys.yaml lacks.
scan --json: >-
  exit=0 skills[].contract skills[].contract.read_where.Goal.coach skills[].contract.schema.path
  skills[].contract.schema.types[] skills[].contract.subscribes[].at skills[].contract.subscribes[].backoff
  skills[].contract.subscribes[].concurrency skills[].contract.subscribes[].delay
  skills[].contract.subscribes[].own skills[].contract.subscribes[].run[] skills[].contract.subscribes[].start
  skills[].contract.subscribes[].when.status skills[].contract.write_where.Goal.coach
  skills[].contract.write_where.Ticket skills[].in_force.only_as_types[]
  skills[].in_force.subscribes[].events[] skills[].in_force.subscribes[].type
  skills[].in_force.subscribes[].where
map --json: >-
  exit=0 limits[].denied[] limits[].key limits[].only limits[].only[] limits[].skill limits[].type
  limits[].where[] limits[].where[].coach outside_resources[] timers[].at timers[].set_by[] timers[].skill
  timers[].type
flow --from Person.name --to directory --json: >-
  exit=0 unscanned[]
check --json: >-
  exit=1
diff --against HEAD --json: >-
  exit=1 findings[].line findings[].message findings[].path findings[].rule findings[].severity
adopt --dry-run --json: >-
  exit=0 actions[].action actions[].outside actions[].path actions[].what applied findings[].line
  findings[].message findings[].path findings[].rule findings[].severity passed_over users[].contract.reads[]
  users[].contract.writes[] users[].evidence[].line users[].evidence[].path users[].evidence[].right
  users[].name users[].open_reads users[].path
init --host claude-code --json: >-
  exit=0 changes.ontobus.yaml[] findings[] host removed[]
history --by tidy: >-
  exit=0 [].entity [].type
inbox --as directory: >-
  exit=0 [].invalid [].new [].new.name [].old [].old.name
schema --json: >-
  exit=0 skills.coach.extends skills.coach.findings[] skills.coach.relations
  skills.coach.types.Goal.description skills.coach.types.Goal.enforcement
  skills.coach.types.Goal.forbidden_properties[] skills.coach.types.Goal.properties
  skills.coach.types.Goal.required[] skills.coach.types.Goal.rules[] skills.coach.types.Goal.source
  types.Goal.brought_by[]
doctor --json: >-
  exit=1 hosts[].current hosts[].host
revert --by tidy --since 1h --json: >-
  exit=0 changes[].entity changes[].op changes[].properties[] changes[].relation changes[].relation.from
  changes[].relation.rel changes[].relation.to dry_run event left[].by left[].entity left[].event
  left[].message left[].properties[] left[].reason left[].relation warnings[]
compact --before 2026-03-04 --json: >-
  exit=0 archive before dry_run guessed held.directory let_go new.bytes new.records old.bytes
  old.records rejected_lines untimed
purge --id ada --dry-run --json: >-
  exit=0 dry_run mentioned_by[]
status --check --json: >-
  exit=1 consumers[].conflicts consumers[].dead_letters[].reason consumers[].handler_backlog
  consumers[].next_timer consumers[].oldest consumers[].paused consumers[].retries[]
  consumers[].retries[].attempts consumers[].retries[].conflicts consumers[].retries[].due
  consumers[].retries[].entity consumers[].retries[].error consumers[].retries[].event
  consumers[].retries[].id consumers[].retries[].timestamp consumers[].retries[].type consumers[].stalled
  consumers[].timers problems[].message problems[].problem problems[].skill
audit --json: >-
  exit=0 skills[].folder skills[].open_reads skills[].records.hosted skills[].rights[].filtered
  writes[].folder
suggest stranger --json: >-
  exit=0 open_reads
