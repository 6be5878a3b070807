"""How work runs on a machine: threads, processes, progress and files."""
