from git_lifeline.cli.main import main

main()
