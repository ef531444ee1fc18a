# Settings that every clone of this vault shares. See doxa-config(1).
# Models, roots, commands and hosts grant access, so they live in each machine's own settings.
format: 2

# Which files are notes, as patterns like those of .gitignore. With no `include`, every .md file is.
include: []
exclude: [/DOXA.md]
# Whether agents' files, such as .cursor/rules/ and .claude/skills/, are notes without being listed.
agent_files: true

# Where new notes, tombstones of claims and generated pages go.
folder: ""
graveyard: graveyard
reports: reports

# frontmatter: in a note's header, or in a comment after a claim within a longer note.
# inline: only in comments. ledger: only under .doxa/, so that stamping never touches a note.
stamps: frontmatter

# auto: each change is a commit. never: changes are left in the work tree for you to commit.
commit: auto

# The daily and weekly jobs write only while this branch is checked out.
branch: main

# Defaults by pattern; a later rule wins. A rule may set class, kind, scope, root, load_bearing,
# role, encoding, stamps, and `write: never`.
rules:
  - {glob: /infrastructure/, class: infrastructure}
  - {glob: /preference/, class: preference}
  - {glob: /permanent/, class: permanent}

# Days until a measurement is worth no more than a say-so. Add classes of your own.
half_lives:
  infrastructure: 30
  project: 60
  preference: 180
  permanent: never

# How likely a kind of claim is before any evidence.
# priors: {fact: 0.5, observation: 0.55, belief: 0.4, hypothesis: 0.25}
