skills: [skills, plugins/*/skills]
anonymous: deny
no_contract: observe
identify_scripts: true
pin_code: true
programs: {sync: scripts/sync.sh}
contracts:
  sync: {reads: [Person], writes: [Person]}
deny: {"*": [Person.phone]}
sealed:
  legacy: {log: true}
