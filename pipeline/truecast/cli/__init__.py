"""The `truecast` command: a module for each subcommand, which only asks, calls and prints."""
