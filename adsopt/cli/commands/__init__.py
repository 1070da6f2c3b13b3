"""The commands, by purpose. Each imports its libraries when it runs, so that --help is instant."""
