"""The pages in an organiser's languages, and messages between people of several."""

import pytest
from playwright.sync_api import expect

from olympiad.marshal.hall.model.hall_spec import LOGIN_HOST
from tests.browser.hall import PHONE
from tests.marshal.web.test_languages import add_language

SPOKEN = {"seats": 4, "spoken": {"home-1": "ar-EG", "home-2": "pl", "home-3": "kk"}}
ARABIC = {
    "language": "العربية",
    "seat": "المقعد",
    "password": "كلمة المرور",
    "log in": "تسجيل الدخول",
    "waiting": "لم تبدأ الجولة بعد",
    "announcements": "الإعلانات",
    "announcement": "إعلان",
    "ask": "اسأل لجنة التحكيم",
    "question": "السؤال",
    "send": "إرسال",
    "queue": "الأسئلة والنداءات",
    "got it": "<b>فهمت</b>",
}
LUNCH = "الغداء الساعة 13:00 في القاعة B."
DIRECTION = "it => getComputedStyle(it).direction"
pytestmark = pytest.mark.parametrize("hall", [SPOKEN], indirect=True)


def test_a_question_has_its_askers_language_and_an_announcement_its_readers(hall):
    add_language(hall.api, hall.gate, "ar", ARABIC)
    dina, ola, jun = hall.panel("seat-01"), hall.panel("seat-02"), hall.desk("jun")
    dina.sees(dina.part("phase"), ARABIC["waiting"])
    assert [it.part("panel").evaluate(DIRECTION) for it in (dina, ola)] == ["rtl", "ltr"]
    dina.page.get_by_text(ARABIC["ask"]).click()
    dina.page.get_by_label(ARABIC["question"]).fill("هل يمكن استخدام sklearn؟")
    dina.page.get_by_role("button", name=ARABIC["send"]).click()
    jun.sees(jun.card("seat-01"), "Arabic (Egypt)")

    form = jun.pane("news")
    form.get_by_label("Text", exact=True).fill("Lunch is at 13:00 in room B.")
    for language, text in (("Arabic", LUNCH), ("Polish", "<i>Obiad</i>"), ("Kazakh", "")):
        form.get_by_label("Add a version").select_option(label=language)
        form.get_by_role("textbox", name=language).fill(text)
    jun.page.reload()
    expect(form.get_by_role("textbox", name="Polish")).to_have_value("<i>Obiad</i>")
    jun.photograph("desk-versions")
    jun.connection.lose_reply(action="announce")
    jun.press(form, "Announce")
    expect(form.get_by_role("textbox")).to_have_count(1)
    form.get_by_text("Other versions: 2").click()
    jun.sees(jun.part("announced"), LUNCH)
    jun.photograph("desk-versions-sent")
    assert len(hall.board.announcements.standing) == 1

    ola.sees(ola.notices, "<i>Obiad</i>")
    dina.sees(dina.notices, LUNCH)
    dina.sees(dina.notices, ARABIC["got it"])
    dina.page.get_by_text("Original").click()
    dina.sees(dina.part("announcements"), "Lunch is at 13:00")
    dina.photograph("panel-arabic")
    (wall := hall.wall()).sees(wall.part("news"), "Lunch is at 13:00")
    wall.page.get_by_role("link", name=ARABIC["language"]).click()
    wall.sees(wall.part("news"), LUNCH)
    wall.photograph("wall-arabic")
    jun.page.get_by_role("link", name=ARABIC["language"]).click()
    jun.sees(jun.part("queue"), "هل يمكن")
    jun.photograph("desk-arabic")


def test_many_languages_are_a_menu_and_a_new_one_reaches_an_open_page(hall):
    ola = hall.panel("seat-02")
    add_language(hall.api, hall.gate, "pl", {"language": "Polski", "waiting": "Runda wkrótce"})
    ola.sees(ola.part("phase"), "Runda wkrótce")
    for code in (a + b for a in "bcd" for b in "abcdefghijklmnopqrstuvwx"):
        add_language(hall.api, hall.gate, code, {"language": f"Language {code}"})
    add_language(hall.api, hall.gate, "ar", ARABIC)

    page = (phone := hall.wall(**PHONE)).page
    page.goto(hall.spec.url(LOGIN_HOST))
    page.fill("#seat", "4")
    page.get_by_role("button", name="English").click()
    phone.photograph("login-menu")
    page.get_by_role("link", name=ARABIC["language"]).click()
    expect(page.get_by_label(ARABIC["seat"])).to_have_value("4")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    phone.photograph("login-arabic")
