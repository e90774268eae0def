extends: builtin
types:
  Invoice:
    required: [number]
    properties:
      amount: number
      status: {enum: [draft, sent], default: draft}
    validate: amount > 0 if amount exists
