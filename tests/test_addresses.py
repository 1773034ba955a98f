"""The form of a shared link, on each kind of server."""

import os
from urllib.parse import urlsplit

import pytest

import mairl_lab as ml
from mairl_lab.files import links
from mairl_lab.server.addresses import fragment_of, link_to

HUB = {"JUPYTERHUB_SERVICE_PREFIX": "/user/zo%C3%AB@uni/", "JUPYTERHUB_BASE_URL": "/"}
BINDER = {**HUB, "BINDER_LAUNCH_HOST": "https://binder.example/", "BINDER_PERSISTENT_REQUEST": "v2/gh/a/b/c"}
PAGE = "https://pages.example/user/zo%C3%AB%40uni/lab/tree/mine.ipynb"


@pytest.mark.parametrize("demos", [1, 1000])
@pytest.mark.parametrize(
    "environment, address, start",
    [
        ({}, "http://room:8866/", "http://room:8866/#lab="),
        ({}, PAGE, f"{PAGE}#lab="),
        (HUB, "http://127.0.0.1:8866/", "http://127.0.0.1:8866/#lab="),
        (HUB, PAGE, "https://pages.example/hub/user-redirect/mairl-lab?link="),
        ({**HUB, "JUPYTERHUB_HOST": "https://hub.example"}, PAGE, "https://hub.example/hub/user-redirect/mairl-lab?"),
        (BINDER, PAGE, "https://binder.example/v2/gh/a/b/c?urlpath=mairl-lab%3Flink%3D"),
    ],
)
def test_a_link_suits_its_server_has_a_short_query_and_can_be_pasted(monkeypatch, environment, address, start, demos):
    monkeypatch.setattr(os, "environ", environment)
    shared = links.Shared(ml.load("gw1") if demos == 1 else ml.demonstrate(ml.load("crossing"), demos))
    fragment = links.to_fragment(shared)
    link = link_to(address, fragment)
    assert link.startswith(start) and len(urlsplit(link).query) < 8000
    assert link.endswith(fragment) != (environment is BINDER and demos == 1)
    assert links.from_link(fragment_of(link)) == links.from_link(fragment)
