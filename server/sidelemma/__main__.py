from sidelemma.cli.main import main

raise SystemExit(main())
