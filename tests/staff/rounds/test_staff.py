import json

from olympiad.config.plan.credentials import Keyring
from tests.events import SECRET
from tests.pdf import pages


def test_a_leaked_desk_password_is_replaced_and_the_slips_have_the_new_one(contest):
    contest.deploy(staff={"ida": "invigilator", "cho": "chief"})
    first = {login: Keyring(SECRET).logins.desk_password(login) for login in ("ida", "cho")}
    new = json.loads(contest("staff", "reissue", "Cho", "--json").out)["password"]
    contest("slips", "--staff")
    printed = "".join(pages(contest.folder / "staff-slips.pdf"))
    assert [each in printed for each in (new, first["ida"], first["cho"])] == [True, True, False]

    unknown = contest("staff", "reissue", "jun")
    assert (unknown.status, contest.kinds()) == (2, ["reissue"])
    assert "no login jun; it has: ida, cho" in unknown.err
