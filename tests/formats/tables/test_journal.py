from pathlib import Path

import astropy.io.ascii
import numpy as np
import pytest

from varstar_dash.errors import VarstarError
from varstar_dash.formats.tables.reader import read_table

RULE = "-" * 80
HEADER = f"""Title: Simulated stars
{"=" * 80}
Byte-by-byte Description of file: table1.txt
{RULE}
   Bytes Format Units   Label  Explanations
{RULE}
   1- 19 I19    ---     Gaia   ? Source identifier
  21- 22 I2     h       RAh    Hour of Right Ascension (J2000)
  24- 25 I2     min     RAm    Minute of Right Ascension (J2000)
  27- 31 F5.2   s       RAs    Second of Right Ascension (J2000)
      33 A1     ---     DE-    Sign of the Declination
  34- 35 I2     deg     DEd    Degree of Declination (J2000)
  37- 38 I2     arcmin  DEm    Arcminute of Declination (J2000)
  40- 43 F4.1   arcsec  DEs    Arcsecond of Declination (J2000)
  45- 49 F5.2   [Sun]   [Fe/H] ?=-9.9 Metallicity, from
                                2 methods (1)
  51- 55 F5.2   h       Per    Period
{RULE}
Note (1): Simulated.
{RULE}
"""
ROWS = """\
5813181197970338561 05 20 01.50 -00 30 10.0 -1.50 12.00
                    05 21 02.25 +69 01 02.5 -9.90  6.00
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("closing", ["", RULE])
def test_a_journals_table_gives_its_cells_units_and_positions(ending, closing):
    table = read_table(("t.txt", (HEADER + ROWS + closing).replace("\n", ending).encode()))
    assert table.cells.to_pydict() == {
        "Gaia": ["5813181197970338561", ""],
        "[Fe/H]": ["-1.50", ""],
        "Per": ["12.00", "6.00"],
        "RA": ["05:20:01.50", "05:21:02.25"],
        "Dec": ["-00:30:10.0", "+69:01:02.5"],
    }
    assert [table.unit(column) for column in table.columns] == ["", "[Sun]", "h", "", ""]
    assert table.where(1) == "t.txt, line 22"


def test_a_position_for_1950_is_not_offered_as_ra_and_dec():
    table = read_table(("t.txt", (HEADER.replace("J2000", "B1950") + ROWS).encode()))
    assert table.find("ra") is None


def test_a_readme_without_its_table_is_refused():
    with pytest.raises(VarstarError, match="describes a table but does not hold it"):
        read_table(("ReadMe", (HEADER + "(End)  A. Author\n").encode()))


@pytest.mark.parametrize("file", ["cds.dat", "cds2.dat", "cdsFunctional.dat", "cds_mrt_dashes.txt"])
def test_published_tables_read_as_astropy_reads_them(file):
    path = Path(astropy.io.ascii.__file__).parent / "tests" / "data" / file
    theirs, ours = astropy.io.ascii.read(path, format="cds"), read_table(path)
    shared = [name for name in theirs.colnames if name in ours.columns]
    assert len(shared) >= len(theirs.colnames) - 7
    for name in shared:
        if theirs[name].dtype.kind in "if":
            expected = np.ma.filled(theirs[name].astype(float), np.nan)
            np.testing.assert_array_equal(ours.numbers(name), expected)
