from webclust.cli import main

raise SystemExit(main())
