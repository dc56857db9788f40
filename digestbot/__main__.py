from digestbot.cli.main import main

main()
