"""The `helly` command. Each subcommand reads, calls one public function, and prints."""
