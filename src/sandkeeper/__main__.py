from sandkeeper.cli.main import main

raise SystemExit(main())
