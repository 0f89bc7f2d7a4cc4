"""The real __main__.py under mocks. This proves the wiring; tests/lab proves the behaviour."""

import re
from pathlib import Path

import pulumi
import pytest

from olympiad.config.plan.credentials import Keyring
from olympiad.deploy.program.recording import Secret
from tests.events import SECRET, objects, own_cluster, run_program

SEATS = [f"seat-{number:02}" for number in range(1, 67)]


@pytest.fixture(scope="module")
def deployable(tmp_path_factory):
    return own_cluster(tmp_path_factory.mktemp("event"))


@pytest.fixture(scope="module")
def hall(deployable):
    return run_program(deployable)


def children(recording, seat):
    return [child for child in recording.resources if child.parent.endswith(f"::{seat}")]


def test_66_workstations_differ_only_in_identity(hall):
    workstations = [r.name for r in hall.resources if r.type == "olympiad:index:Workstation"]
    assert workstations == SEATS

    def anonymous(seat):
        text = repr([(child.type, child.inputs) for child in children(hall, seat)])
        return re.sub(r"home-[0-9a-f]{6}", "home", text.replace(seat, "SEAT"))

    assert len({anonymous(seat) for seat in SEATS}) == 1
    kinds = {child.inputs["kind"] for child in children(hall, "seat-01")}
    assert kinds == {
        "PersistentVolume",
        "PersistentVolumeClaim",
        "Secret",
        "Service",
        "StatefulSet",
    }


def test_no_two_seats_share_a_home_a_host_or_a_login(hall):
    volumes = objects(hall, "PersistentVolume").values()
    homes = {volume["spec"]["local"]["path"] for volume in volumes}
    assert homes >= {f"/srv/olympiad/homes/{seat}" for seat in SEATS}
    routes = {
        rule["host"]: [path["backend"]["service"]["name"] for path in rule["http"]["paths"]]
        for rule in objects(hall, "Ingress")["seats"]["spec"]["rules"]
    }
    assert routes == {f"{seat}.hall.example.org": [seat] for seat in SEATS}
    logins = [objects(hall, "Secret")[seat]["stringData"].value for seat in SEATS]
    assert len({login["token"] for login in logins}) == 66


def test_urns_and_object_names_are_unique(hall):
    urns = [resource.urn for resource in hall.resources]
    assert len(set(urns)) == len(urns)
    names = [
        (resource.type, metadata.get("namespace"), metadata["name"])
        for resource in hall.resources
        if (metadata := resource.inputs.get("metadata"))
    ]
    assert len(set(names)) == len(names) > 66 * 5


def test_every_secret_is_marked(hall, deployable):
    keys = Keyring(SECRET).logins
    derived = [Path(deployable["tls"]["key"]).read_text().splitlines()[1], keys.secret]
    derived += [*map(keys.password, SEATS), *map(keys.token, SEATS)]

    def opened(value):
        match value:
            case Secret():
                return opened(value.value)
            case dict():
                return [opened(item) for item in value.values()]
        return value

    values = [resource.inputs for resource in hall.resources] + list(hall.outputs.values())
    in_the_clear, everything = repr(values), repr([opened(value) for value in values])
    assert [secret for secret in derived if secret not in everything] == []
    assert [secret for secret in derived if secret in in_the_clear] == []
    assert SECRET not in everything
    assert "the-admin-token" not in everything


def test_the_outputs_give_each_seats_address_and_password(hall):
    (outputs,) = (values for urn, values in hall.outputs.items() if "passwords" in values)
    assert outputs["seats"]["seat-66"] == "https://seat-66.hall.example.org"
    assert outputs["passwords"].value["seat-66"] == Keyring(SECRET).logins.password("seat-66")


def test_nothing_goes_to_the_users_default_cluster(hall):
    providers = {r.provider for r in hall.resources if r.type.startswith("kubernetes:")}
    assert [provider.split("::")[3] for provider in providers] == ["cluster"]


def test_nothing_runs_before_its_namespace_is_closed(hall):
    closed = {
        resource.inputs["metadata"]["namespace"]: resource.urn
        for resource in hall.resources
        if resource.name.endswith("-closed")
    }
    running = [r for r in hall.resources if "template" in r.inputs.get("spec", {})]
    assert len(running) == 66 + 5
    for resource in running:
        assert closed[resource.inputs["metadata"]["namespace"]] in resource.dependencies


def test_fewer_seats_change_nothing_about_the_rest(hall, deployable):
    smaller = run_program(deployable | {"seats.count": 2})
    for seat in SEATS[:2]:
        assert children(smaller, seat) == children(hall, seat)


def test_one_more_seat_changes_no_dependency_but_the_destroy_guards(deployable):
    """Plain Pulumi would rewrite its whole state for each."""
    two, three = (
        {each.urn: each for each in run_program(deployable | {"seats.count": count}).resources}
        for count in (2, 3)
    )
    changed = [each for urn, each in two.items() if each.dependencies != three[urn].dependencies]
    assert [each.name for each in changed] == ["destroy-guard"]


def test_the_venue_previews_with_no_secret_and_no_ssh_key():
    recording = run_program({"seats.count": 2}, secret=None, preview=True)
    assert list(objects(recording, "StatefulSet")) == SEATS[:2]


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"seats.count": 67}, {}, "seats.count: 67 seats asked for"),
        ({"seatz": {"count": 1}}, {}, "seatz: unknown key; did you mean 'seats'"),
        ({}, {"secret": None}, "olympiad:secret is not set"),
        ({}, {"secret": "hunter2"}, "fewer than 16 characters"),
        ({}, {"encrypted": False}, "unencrypted in the stack file"),
        (
            {"tls": {"acme": {"email": "a@example.org", "dns": "cloudflare"}}},
            {},
            "dnsSecret is not",
        ),
        ({"cluster": {"kubeconfig": "/no/such/file"}}, {}, "/no/such/file does not exist"),
        ({"cluster": {"rke2": {"servers": "a"}}}, {}, "no host key is pinned for 192.0.2.101"),
    ],
)
def test_up_refuses_in_plain_words(deployable, changes, options, message):
    with pytest.raises(pulumi.RunError, match=message):
        run_program(deployable | changes, **options)
