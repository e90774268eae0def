types:
  Goal:
    required: [title]
