- id: ontobus-check
  name: ontobus check
  description: Check that the skills' contracts are sound, together.
  entry: ontobus check
  language: python
  # A deleted skill or a renamed handler breaks other files too, so the whole workspace is checked.
  pass_filenames: false
  always_run: true
