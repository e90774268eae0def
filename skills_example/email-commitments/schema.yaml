# What this skill promises of the entities that it writes, whatever the workspace's schema says.
types:
  Commitment:
    required: [description, status, owner, source_message]
    properties:
      description: string
      owner: ref(Person)
      promised_to: ref(Person)[]
      source_message: ref(Message)
      due: datetime
      quote: string
  Message:
    properties:
      subject: string
      addressees: ref(Person)[]
      account: string
      reading: [waiting, by_rules, by_model, left_out]
  Person:
    properties:
      me: boolean
      via: string
  MailCursor:
    required: [account, folder, uid_validity, since, last_uid]
    properties:
      account: string
      folder: string
      uid_validity: number
      since: date
      last_uid: number
      unread: number[]
