"""An article as sentences: which can be quoted, what each claims, and which are news."""
