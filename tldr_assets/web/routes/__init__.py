"""A module per part of the site. Each has `api`, whose functions give data, and `pages`, which show that data."""
