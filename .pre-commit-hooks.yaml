- id: sidelemma-check
  name: sidelemma check
  description: Fail on any sorry or axiom that the baseline does not know
  entry: sidelemma check
  language: python
  # A change to one file can make a theorem of another conditional, so the whole project is checked.
  pass_filenames: false
  always_run: true
