format: 1
# Grüße
rules:
  # Stamps stay out of this one.
  - {glob: "/quiet*.md", stamps: ledger}
