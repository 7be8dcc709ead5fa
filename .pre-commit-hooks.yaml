- id: wirefreeze
  name: wirefreeze check
  description: Compare the .proto files with their frozen wire contract.
  language: golang
  entry: wirefreeze check
  # The inputs are the whole contract, and a commit that only deletes a file can break it.
  pass_filenames: false
  always_run: true
