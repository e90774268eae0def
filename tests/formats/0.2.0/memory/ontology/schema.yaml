free_form: warn
violations: warn
types:
  Ticket:
    required: [title]
    properties: {due: datetime}
  Goal:
    required: [coach]
