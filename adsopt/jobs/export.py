"""Take a night's stored bids out, as a file to upload."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from adsopt.domain.money import counted
from adsopt.domain.names import CAMPAIGN, SUBCAMPAIGN, campaign_name
from adsopt.errors import AdsoptError
from adsopt.files.bid_file import bid_rows, countries_to_set
from adsopt.files.layout import key_text
from adsopt.store.db.database import Database
from adsopt.store.outputs.exporting import stored_bids
from adsopt.store.outputs.results import latest_date


@dataclass(frozen=True)
class ExportRequest:
    as_of: date
    hotels: tuple[str, ...] = ()  # none means all
    metasearch: str | None = None
    only_changes: bool = False
    micros: bool = False


@dataclass(frozen=True)
class Exported:
    rows: pd.DataFrame
    warnings: list[str]  # what uploading the file does not take care of


def export_bids(database: Database, request: ExportRequest) -> Exported:
    with database.reading() as snapshot:
        night = stored_bids(snapshot, request.as_of)
        if night.empty:
            latest = latest_date(snapshot, "bid_suggestions")
            other = f", or export the latest with --as-of {latest}" if latest else ""
            raise AdsoptError(
                f"No bids are stored for {request.as_of}. Run adsopt suggest-bids{other}."
            )
        hotels = set(map(snapshot.hotel, request.hotels))
    sites = {request.metasearch.lower()} if request.metasearch else set()
    night = _only(_only(night, "hotel_id", hotels), "metasearch", sites)
    chosen = countries_to_set(night, only_changes=request.only_changes)
    is_known = chosen.device_multiplier.notna()
    rows = bid_rows(chosen[is_known], micros=request.micros)
    return Exported(rows, _warnings(night, chosen[~is_known]))


def _only(night: pd.DataFrame, column: str, wanted: set[str]) -> pd.DataFrame:
    found = sorted(set(night[column]))
    if unknown := sorted(wanted - set(found)):
        raise AdsoptError(
            f"No bids of {night.date.iloc[0]} have the {column} {', '.join(unknown)}. Choose one "
            f"such as {', '.join(found[:3])}."
        )
    return night[night[column].isin(wanted)] if wanted else night


def _warnings(night: pd.DataFrame, unknown: pd.DataFrame) -> list[str]:
    paused = night.loc[night.status == "pause", CAMPAIGN].drop_duplicates().to_numpy()
    warnings = [
        f"{campaign_name(hotel, metasearch)} has used up its budget. Pause it on the platform."
        for hotel, metasearch in paused
    ]
    faulty = night.loc[night.status.isin(["skipped", "bad data"]), CAMPAIGN].drop_duplicates()
    if len(faulty):
        warnings.append(
            f"A fault left {counted(len(faulty), 'campaign')} without new advice, such as "
            f"{key_text(list(faulty.iloc[0]))}. adsopt check says how to fix it."
        )
    if len(unknown):
        warnings.append(
            f"The file has no multiplier for {counted(len(unknown), 'device')} without a known "
            f"bid, such as {key_text(list(unknown[SUBCAMPAIGN].iloc[0]))}. A new base bid for the "
            "country moves these too: check them on the platform, and import their bids."
        )
    return warnings
