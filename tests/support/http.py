"""Talking to a server without a browser."""

import re
from contextlib import contextmanager

import httpx

from clinic import logins
from tests.support.clinic import PASSWORD


@contextmanager
def client(url, name=None, **options):
    """A client with the cookie and the API token of `name`, or with neither."""
    with httpx.Client(base_url=url, trust_env=False, timeout=90, **options) as opened:
        if name:
            cookie = logins.sign_in(name, PASSWORD)
            opened.cookies.set(logins.COOKIE, cookie)
            opened.headers["authorization"] = (
                f"Bearer {logins.create_api_token(logins.identify(cookie), 'test')}"
            )
        yield opened


def post_form(opened, path, headers=None, **fields):
    token = re.search(r'name="form_token" value="(.+?)"', opened.get(path).text)[1]
    return opened.post(path, data={"form_token": token, **fields}, headers=headers)
