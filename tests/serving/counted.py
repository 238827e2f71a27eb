"""`varstar-dash`, writing a line to the file `$FIT_LOG` for each fit that Explore computes."""

import os
from pathlib import Path

from varstar_dash.cli.main import main
from varstar_dash.cli.serve import _cap_threads

if __name__ == "__main__":
    _cap_threads()
    from varstar_dash.web import selection

    analyse = selection.analyse

    def counted(sample, **options):
        with Path(os.environ["FIT_LOG"]).open("a") as log:
            print(options.get("seed", 0), file=log)
        return analyse(sample, **options)

    selection.analyse = counted
    main()
