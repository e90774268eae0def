scan --json: >-
  findings[].line findings[].message findings[].path findings[].rule findings[].severity
  skills[].contract.postconditions[] skills[].contract.postconditions[].enforced
  skills[].contract.postconditions[].text skills[].contract.preconditions[]
  skills[].contract.preconditions[].enforced skills[].contract.preconditions[].text skills[].contract.reads[]
  skills[].contract.subscribes[] skills[].contract.subscribes[].attempts
  skills[].contract.subscribes[].events[] skills[].contract.subscribes[].handler
  skills[].contract.subscribes[].type skills[].contract.subscribes[].where
  skills[].contract.subscribes[].where.status skills[].contract.writes[] skills[].in_force.postconditions[]
  skills[].in_force.preconditions[] skills[].in_force.reads[] skills[].in_force.subscribes[]
  skills[].in_force.writes[] skills[].marks[] skills[].name skills[].path
map --json: >-
  cycles[] sealed[] types.*.readers[] types.*.updaters[] types.*.writers[] types.Commitment.readers[]
  types.Commitment.updaters[] types.Commitment.writers[] types.Credential.readers[]
  types.Credential.updaters[] types.Credential.writers[] types.Note.readers[] types.Note.updaters[]
  types.Note.writers[] types.Person.readers[] types.Person.updaters[] types.Person.writers[]
  types.Task.readers[] types.Task.updaters[] types.Task.writers[]
map --type Person --json: >-
  cycles[] readers.declared[] readers.denied[] readers.observed[] readers.unapproved[] readers.unknown[]
  readers.wildcard[] sealed[] type types.Person.readers[] types.Person.updaters[] types.Person.writers[]
  writers.declared[] writers.denied[] writers.observed[] writers.unapproved[] writers.unknown[]
  writers.wildcard[]
map --skill tasks --json: >-
  cycles[] downstream[] sealed[] skill types.Commitment.readers[] types.Commitment.updaters[]
  types.Commitment.writers[] types.Note.readers[] types.Note.updaters[] types.Note.writers[]
  types.Person.readers[] types.Person.updaters[] types.Person.writers[] types.Task.readers[]
  types.Task.updaters[] types.Task.writers[] upstream[]
flow --from Commitment --to brief --json: >-
  chain[] reaches unknown[]
check --json: >-
  findings[].line findings[].message findings[].path findings[].rule findings[].severity
approve --dry-run --json: >-
  approved[] findings[].line findings[].message findings[].path findings[].rule findings[].severity waiting[]
  withdrawn[]
suggest tasks --json: >-
  contract.postconditions[] contract.preconditions[] contract.reads[] contract.subscribes[].attempts
  contract.subscribes[].events[] contract.subscribes[].handler contract.subscribes[].type
  contract.subscribes[].where.status contract.writes[] notes[] skill written
"create -t Note -p '{\"content\":\"Hi\"}'": >-
  created id properties type updated
"ensure -t Tag -m '{\"name\":\"a\"}'": >-
  created id properties type updated
get --id ada --with-version: >-
  created id properties type updated version
list -t Person: >-
  [].created [].id [].properties [].type [].updated
query -t Person: >-
  [].created [].id [].properties [].type [].updated
search Ada: >-
  [].created [].id [].properties [].type [].updated
"update --id bob -p '{}'": >-
  created id properties type updated
relate --from ada --rel knows --to bob: >-
  from op properties rel timestamp to
unrelate --from bob --rel knows --to ada: >-
  from op rel timestamp to
related --id ada --dir both: >-
  [].direction [].entity.created [].entity.id [].entity.properties [].entity.type [].entity.updated
  [].relation
related --id bob --depth 2: >-
  [].depth [].entity.created [].entity.id [].entity.properties [].entity.type [].entity.updated [].relation
  [].via
about Bob: >-
  candidates[] entity.created entity.id entity.properties entity.type entity.updated related[].direction
  related[].entity.created related[].entity.id related[].entity.properties related[].entity.type
  related[].entity.updated related[].relation
path --from bob --to ada: >-
  [].direction [].entity.created [].entity.id [].entity.properties [].entity.type [].entity.updated
  [].relation
history --id bob: >-
  [].by [].cause [].changed[] [].event [].id [].level [].properties [].relation [].relation.from
  [].relation.rel [].relation.to [].timestamp
plan plan.json: >-
  acknowledged[] action changed dry_run names.n results[].created results[].id results[].properties
  results[].type results[].updated warnings[]
plan plan.json --dry-run: >-
  acknowledged[] action changed dry_run names.n results[].created results[].id results[].properties
  results[].type results[].updated warnings[]
export: >-
  entities[].created entities[].id entities[].properties entities[].type entities[].updated relations[].from
  relations[].properties relations[].rel relations[].to
schema -t Invoice --json: >-
  extends findings[] relations types.Invoice.description types.Invoice.enforcement
  types.Invoice.forbidden_properties[] types.Invoice.properties types.Invoice.required[]
  types.Invoice.rules[].enforcement types.Invoice.rules[].text types.Invoice.source
validate --json: >-
  findings[] valid violations[]
import other.jsonl --json: >-
  dry_run entities kept[] refused[] relations unchanged unreadable_lines[] warnings[]
doctor --json: >-
  entities findings[].line findings[].message findings[].path findings[].rule findings[].severity relations
  unreadable_lines[]
purge --id bob --json: >-
  id records
init --json: >-
  workspace written[]
inbox --as archive: >-
  [].by [].cause [].changed[] [].entity.created [].entity.id [].entity.properties [].entity.type
  [].entity.updated [].event [].id [].relation [].relation.from [].relation.properties [].relation.rel
  [].relation.to
ack --all --as brief --json: >-
  acknowledged[]
status --json: >-
  consumers[].backlog consumers[].dead_letters[] consumers[].dead_letters[].attempts
  consumers[].dead_letters[].chain consumers[].dead_letters[].entity consumers[].dead_letters[].error
  consumers[].dead_letters[].event consumers[].dead_letters[].id consumers[].dead_letters[].timestamp
  consumers[].dead_letters[].type consumers[].dispatcher consumers[].handlers consumers[].oldest.entity
  consumers[].oldest.event consumers[].oldest.id consumers[].oldest.timestamp consumers[].oldest.type
  consumers[].retrying consumers[].skill
retry --json: >-
  events[].entity events[].event events[].id events[].skill events[].timestamp events[].type
replay --skill brief --since 2020-01-01 --json: >-
  dry_run events[].entity events[].event events[].id events[].skill events[].timestamp events[].type
audit --json: >-
  refusals[].action refusals[].last refusals[].level refusals[].property refusals[].reason refusals[].skill
  refusals[].times refusals[].type since skills[].contract skills[].installed skills[].name skills[].observed
  skills[].records skills[].records.cooperative skills[].rights[].key skills[].rights[].last
  skills[].rights[].levels[] skills[].rights[].right skills[].rights[].status skills[].rights[].type
  skills[].sealed unattributed[].last unattributed[].level unattributed[].records unattributed[].skill
  unattributed[].type until writes[].last writes[].level writes[].records writes[].skill writes[].type
why --id task-handled --json: >-
  deleted id more steps[].by steps[].depth steps[].event steps[].event_id steps[].id steps[].level
  steps[].name steps[].parent steps[].time steps[].type steps[].via
