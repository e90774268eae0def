# The built-in vocabulary, written as a workspace's schema.yaml would be.
types:
  Person:
    required: [name]
    properties:
      name: string
      email: string
      phone: string
      organization: ref(Organization)
      notes: string
      tags: string[]
  Organization:
    required: [name]
    properties:
      name: string
      type: [company, team, community, government, other]
      website: url
      members: ref(Person)[]
  Project:
    required: [name]
    properties:
      name: string
      description: string
      status: [planning, active, paused, completed, archived]
      owner: ref(Person)
      team: ref(Person)[]
      goals: ref(Goal)[]
      start_date: date
      end_date: date
      tags: string[]
  Task:
    required: [title, status]
    properties:
      title: string
      status: [open, in_progress, blocked, done, cancelled]
      description: string
      priority: [low, medium, high, urgent]
      assignee: ref(Person)
      project: ref(Project)
      due: datetime
      estimate_hours: number
      blockers: ref(Task)[]
      tags: string[]
  Goal:
    required: [description]
    properties:
      description: string
      target_date: date
      status: [active, achieved, abandoned]
      metrics: object[]
      key_results: string[]
  Event:
    required: [title, start]
    properties:
      title: string
      start: datetime
      end: datetime
      description: string
      location: ref(Location)
      attendees: ref(Person)[]
      recurrence: object
      status: [confirmed, tentative, cancelled]
      reminders: object[]
    validate: end >= start if end exists
  Location:
    required: [name]
    properties:
      name: string
      address: string
      city: string
      country: string
      coordinates: object
      timezone: string
  Document:
    required: [title]
    properties:
      title: string
      path: string
      url: url
      mime_type: string
      summary: string
      content_hash: string
      tags: string[]
  Message:
    required: [content, sender]
    properties:
      content: string
      sender: ref(Person)
      recipients: ref(Person)[]
      thread: ref(Thread)
      timestamp: datetime
      platform: string
      external_id: string
  Thread:
    required: [subject]
    properties:
      subject: string
      participants: ref(Person)[]
      messages: ref(Message)[]
      status: [active, archived]
      last_activity: datetime
  Note:
    required: [content]
    properties:
      content: string
      title: string
      tags: string[]
      refs: ref(any)[]
      created: datetime
  Account:
    required: [service, username]
    properties:
      service: string
      username: string
      url: url
      credential_ref: ref(Credential)
  Device:
    required: [name, type]
    properties:
      name: string
      type: [computer, phone, tablet, server, iot, other]
      os: string
      identifiers: object
      owner: ref(Person)
  Credential:
    required: [service, secret_ref]
    properties:
      service: string
      secret_ref: string
      expires: datetime
      scope: string[]
    forbidden_properties: [password, secret, token, key, api_key]
  Action:
    required: [type, target, timestamp]
    properties:
      type: string
      target: ref(any)
      timestamp: datetime
      actor: string
      outcome: [success, failure, pending]
      details: object
  Policy:
    required: [scope, rule]
    properties:
      scope: string
      rule: string
      enforcement: [block, warn, log]
      enabled: boolean
  Commitment:
    required: [description]
    properties:
      description: string
      status: {enum: [pending, tracked, fulfilled, cancelled], default: pending}
      due: datetime
      source_message: ref(Message)
      owner: ref(Person)

relations:
  owns:
    from_types: [Person, Organization]
    to_types: [Account, Device, Document, Project]
    cardinality: one_to_many
  has_owner: {from_types: [Project, Task, Document], to_types: [Person], cardinality: many_to_one}
  assigned_to: {from_types: [Task], to_types: [Person], cardinality: many_to_one}
  has_task: {from_types: [Project], to_types: [Task], cardinality: one_to_many}
  has_goal: {from_types: [Project], to_types: [Goal], cardinality: one_to_many}
  member_of: {from_types: [Person], to_types: [Organization]}
  has_member: {from_types: [Project, Organization], to_types: [Person]}
  part_of: {from_types: [Task, Document, Event], to_types: [Project], cardinality: many_to_one}
  blocks: {from_types: [Task], to_types: [Task], acyclic: true, implied_by: [Task.blockers]}
  depends_on: {from_types: [Task, Project], to_types: [Task, Project, Event], acyclic: true}
  requires: {from_types: [Action], to_types: [Credential, Policy]}
  mentions: {from_types: [Document, Message, Note], to_types: [Person, Project, Task, Event]}
  references: {from_types: [Document, Note], to_types: [Document, Note]}
  follows_up: {from_types: [Task, Event], to_types: [Event, Message], cardinality: many_to_one}
  attendee_of:
    from_types: [Person]
    to_types: [Event]
    properties:
      status: [accepted, declined, tentative, pending]
  located_at: {from_types: [Event, Person, Device], to_types: [Location], cardinality: many_to_one}
  fulfills: {from_types: [Task], to_types: [Commitment], cardinality: many_to_one}
