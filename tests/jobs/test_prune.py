from tests.agency import day
from tests.nights import contents, old_and_new_night, small_portfolio

AGES = [14, 15, 500]


def copy_back(agency, table):
    rows = agency.read(table)
    for age in AGES:
        agency.insert(table, rows.assign(as_of=day(age)))


def dates(agency, table):
    return sorted(set(map(str, agency.read(table).as_of.dropna())), reverse=True)


def test_it_removes_old_results_and_nothing_else(agency):
    old_and_new_night(agency)
    for table in ("bid_suggestions", "campaign_plans", "bid_anchors"):
        copy_back(agency, table)
    run = {"command": "nightly", "outcome": "done", "version": "1", "settings": "{}"}
    agency.insert("runs", [run | {"as_of": day(a), "start": f"{day(a)} 04:00:00"} for a in AGES])
    lasting = [*small_portfolio(), "bid_anchors", "country_trends"]
    kept, everything = contents(agency, lasting), contents(agency)

    counted = agency.run("prune", "--keep-days", 14, "--dry-run").stdout
    assert contents(agency) == everything
    removed = agency.run("prune", "--keep-days", 14).stdout

    assert counted.splitlines()[1:] == removed.splitlines()[1:]
    assert "campaign_plans: 2 rows" in removed
    assert dates(agency, "bid_suggestions") == dates(agency, "campaign_plans") == [day(0), day(14)]
    assert dates(agency, "runs") == [day(14)]
    assert contents(agency, lasting) == kept


def test_each_table_keeps_its_latest_rows_however_old(sqlite_agency):
    country = {"hotel_id": "1", "metasearch": "google", "user_country": "FR", "priority": 1}
    nights = ["2199-01-01", day(900), day(999)]
    sqlite_agency.insert("opportunity_suggestions", [country | {"as_of": n} for n in nights])
    sqlite_agency.run("prune", "--keep-days", 14)
    assert dates(sqlite_agency, "opportunity_suggestions") == nights[:2]


def test_it_keeps_what_the_next_night_reads(sqlite_agency):
    assert "at least 14" in sqlite_agency.run("prune", "--keep-days", 13, expect=2).stderr
