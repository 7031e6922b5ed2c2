"""What we put in a repository. Each piece can install, check and remove itself."""
