# Hooks for the pre-commit framework. Both run the doxa that is on the PATH. See doxa-audit(1).
- id: doxa-audit
  name: doxa audit
  description: Refuses a commit that makes a line of CLAUDE.md, AGENTS.md or the like false.
  entry: doxa audit --staged
  language: system
  pass_filenames: false
  # A commit that only deletes files has none to pass, and is the likeliest to break a note.
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
- id: doxa-audit-all
  name: doxa audit, of everything
  description: Fails on any false line, however old. It suits `pre-commit run --all-files`.
  entry: doxa audit
  language: system
  pass_filenames: false
  always_run: true
