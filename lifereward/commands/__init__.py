"""One module or package for each command, with its back end."""
