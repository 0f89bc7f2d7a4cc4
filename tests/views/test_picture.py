from collections import Counter
from xml.etree.ElementTree import fromstring

from olympiad.views.picture import as_svg, workers_of
from tests.events import plan


def test_every_slice_is_drawn_once():
    (pool,) = plan({"seats.count": 40, "seats.cpu": 12, "roles.jury.count": 3}).pools
    workers = workers_of(pool)
    assert {len(places) for places in workers.values()} == {4}
    kinds = Counter(kind for places in workers.values() for kind in places)
    assert kinds == {"seat": 40, "borrowed": 3, "spare": 1, "extra slice": 22, "unusable slice": 22}


def test_the_events_name_stays_text():
    texts = [each.text for each in fromstring(as_svg(plan({"event.name": "<a>&"})))]
    assert "<a>&: 66 seats, 0 spare" in texts
    assert "192.0.2.122" in texts
