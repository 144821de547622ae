"""Reports as readers see them."""
