"""Versioned publishing. `publishing` has the rules, written once; the other modules keep versions somewhere."""
