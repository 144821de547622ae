"""RSS, Atom, RDF and JSON feeds, arXiv among them. `poll` is the way in."""
