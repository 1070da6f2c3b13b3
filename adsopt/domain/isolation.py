"""Keep one campaign's failure from the rest of its batch."""

import logging
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from adsopt.domain.portfolio import Portfolio
from adsopt.errors import AdsoptError, describe_bug

log = logging.getLogger(__name__)

T = TypeVar("T")


def isolating_failures(
    portfolio: Portfolio, work: Callable[[Portfolio], T], failed: Callable[[Portfolio, str], T]
) -> Iterator[T]:
    """If `work` fails, retry it on each half. A hotel's campaigns share data, so they part last.

    `failed` is given a campaign that fails alone, with a message that describes the bug.
    """
    campaigns = portfolio.campaigns
    if not len(campaigns):
        return
    try:
        yield work(portfolio)
    except (AdsoptError, MemoryError):
        raise
    except Exception as error:
        log.debug("A batch failed", exc_info=True)
        if len(campaigns) == 1:
            yield failed(portfolio, describe_bug(error))
            return
        hotels, part = np.unique(campaigns.hotel_id, return_inverse=True)
        part = part if len(hotels) > 1 else np.arange(len(campaigns))
        for half in (part <= part.max() // 2, part > part.max() // 2):
            yield from isolating_failures(portfolio.select(half), work, failed)
