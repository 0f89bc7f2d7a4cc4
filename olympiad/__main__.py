from olympiad.cli import main

main()
