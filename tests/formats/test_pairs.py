import pytest

from splicewire.errors import InputError
from splicewire.formats.pairs import read_knockdowns, read_names, read_priors

HEADER = "regulator\tevent\tdelta_psi\n"


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (tmp_path / "table.txt").write_text(content)
        return tmp_path / "table.txt"

    return saved


@pytest.mark.parametrize(
    "content",
    [
        "nan\nRbp\nfl(2)d\n",
        "Gene\nnan\n\nRbp\nfl(2)d\nnan",
        "My candidates\n\nregulator\nnan\nRbp\nfl(2)d\n",
        "# candidates, by hand\nnan  # a channel\nRbp\n#Sxl\nfl(2)d\n",
        "nan\tRBP\nRbp\tRBP\nfl(2)d\tother\n",
        "rbp,symbol\nyes,nan\nyes,Rbp\nno,fl(2)d\n",
        '"x"\n"1" "nan"\n"2" "Rbp"\n"3" "fl(2)d"\n',
        '"","x"\n"1","nan"\n"2","Rbp"\n"3","fl(2)d"\n',
        "nan, Rbp, fl(2)d\n",
    ],
)
def test_lists(saved, content):
    assert read_names(saved(content)) == ("nan", "Rbp", "fl(2)d")


def test_dates_in_a_list_are_refused(saved):
    with pytest.raises(InputError, match='"2-Sep"'):
        read_names(saved("PTBP1\n2-Sep\n"))


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "nan\t1\t-0.25\nB\t1\t0.5\nB\t2\tNA\nB\t1\t0.5\n",
        "Event ID;\u0394PSI;RBP\n1;-0,25;nan\n1;0,5;B\n",
        "Regulator,Event,dPSI\nnan,1,-25\nB,1,50\n",
        "regulator,event,Delta PSI (%)\nnan,1,-25%\nB,1,50%\n",
    ],
)
def test_knockdowns(saved, content):
    assert read_knockdowns(saved(content)).rows() == [("nan", "1", -0.25), ("B", "1", 0.5)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A\tx\t0.1\nA\ty\t37.5\nA\tz\t-0.2\n", 'line 3, column "delta_psi": "37.5"'),
        ("A\tx\t0.1\nA\tx\t0.2\n", "line 3.*earlier row"),
        ("A\tx\t0.1\nA\ty\t0.1\nA\tz", "line 4: fewer cells"),
        ("".join(f"A\t{event}\t0.1\nB\t{event}\t12\n" for event in range(20)), 'between -1 and 1 for "A"'),
    ],
)
def test_faulty_knockdowns(saved, rows, message):
    with pytest.raises(InputError, match=message):
        read_knockdowns(saved(HEADER + rows))


def test_priors(saved):
    priors = read_priors(saved("regulator,event,weight,chrom,start,end,strand\nA,x,2.5,4,10,20,-\n"))
    assert priors.rows() == [("A", "x", 2.5, "4", 10, 20, "-")]
    assert read_priors(saved("regulator\tevent\tweight\n")).is_empty()
    with pytest.raises(InputError, match='"-1" is no weight'):
        read_priors(saved("regulator,event,weight\nA,x,-1\n"))
