from edge_emotion.cli.main import main

main()
