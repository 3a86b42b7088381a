- id: hamlet-check
  name: hamletc check
  description: Report mistakes and open conflicts in rule files.
  entry: hamletc check
  language: python
  files: \.hamlet$
  require_serial: true # so that a file which several others include is reported once

- id: hamlet-fmt
  name: hamletc fmt
  description: Give rule files the one layout.
  entry: hamletc fmt
  language: python
  files: \.hamlet$
