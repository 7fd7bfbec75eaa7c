from sandkeeper.cli.main import console

raise SystemExit(console())
