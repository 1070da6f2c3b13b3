import pandas as pd
import pycountry
import pytest

from adsopt.domain.countries import continents
from adsopt.settings import ContinentWeights
from adsopt.theses.ranking import global_rankings

TABLE_7_1 = {"DE": 0.7, "US": 0.7, "JP": 0.4, "AU": 0.4, "BR": 0.25, "NA": 0.25, "AQ": 0}


def scores(rows):
    columns = ["hotel_id", "hotel_country", "user_country", "impressions"]
    traffic = pd.DataFrame(rows, columns=columns).assign(clicks=1)
    return global_rankings(traffic, ContinentWeights()).set_index("user_country").score.to_dict()


@pytest.mark.parametrize(("home", "neighbour"), [("IT", "DE"), ("MX", "US"), ("ZA", "NA")])
def test_continents_weigh_as_in_table_7_1_and_the_hotels_own_weighs_1(home, neighbour):
    expected = {country: 100 * weight for country, weight in TABLE_7_1.items() if weight}
    found = scores([("1", home, country, 100) for country in TABLE_7_1])
    assert found == pytest.approx(expected | {neighbour: 100})


def test_impressions_are_divided_by_the_hotels_that_contributed_them():
    rows = [("1", "IT", "DE", 100), ("2", "IT", "DE", 200), ("2", "IT", "FR", 160)]
    assert scores([*rows, ("1", "IT", "ZZ", 999)]) == {"DE": 150, "FR": 160}


def test_every_country_lies_in_a_continent_that_has_a_weight():
    codes = [country.alpha_2 for country in pycountry.countries]
    assert set(continents()[codes]) == set(ContinentWeights.model_fields)
