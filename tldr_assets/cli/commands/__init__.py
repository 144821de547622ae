"""Every `click` command here is a subcommand. Each imports what it needs when it runs, so `--help` is instant."""
