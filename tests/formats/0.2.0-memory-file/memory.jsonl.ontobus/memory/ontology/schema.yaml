# The memory server's types are free-form, so the built-in vocabulary only warns here.
# Commitment is redefined because it would otherwise gain a default status.
types:
  Commitment: {}
