from fairaudit.cli import main

raise SystemExit(main())
