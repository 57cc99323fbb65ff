- id: migrate
  name: migrate
  description: Fix calls that fail or warn on today's machine-learning libraries
  entry: migrate --current --write
  language: python
  types_or: [python, jupyter]
  require_serial: true
