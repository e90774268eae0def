skills: [skills]
store: file
anonymous: deny
contracts:
  vendor-crm: {reads: [Person]}
observe: [vendor-notes]
deny: {"*": [Credential]}
forbid_flows:
  - {from: Invoice, to: vendor-crm, except_via: [tasks]}
sealed:
  vendor-crm: {read: [skills/brief], write: [out/], network: false, env: [CRM_URL]}
ignore: {wildcard: [archive]}
