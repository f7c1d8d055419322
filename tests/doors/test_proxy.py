"""The real server on https, behind a real nginx with the configuration of docs/running.md."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import requests
from requests.adapters import HTTPAdapter

from tests.mcp_bridge.oauth_client import CALLBACK, CHALLENGE, VERIFIER, query_of
from tests.running import PASSWORD, free_port, wait_until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
MANUAL = Path(__file__).parents[2] / "docs/running.md"
needs_nginx = pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def site(installation, tmp_path):
    port = free_port()
    origin = f"https://127.0.0.1:{port}"
    installation.environment |= {"CADERNINHO_URL": origin, "CADERNINHO_PROXY_HOPS": "1"}
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext"
    subprocess.run(["openssl", *certify.split(), "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    [location] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
        http {{
            access_log off; {folders}
            server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
                {location.replace(":8000", f":{installation.port}")}
            }}
        }}""")
    installation.serve()

    def visitor(address="127.0.0.1"):
        session = requests.Session()
        session.trust_env, session.verify = False, str(tmp_path / "cert.pem")
        adapter = HTTPAdapter()
        adapter.init_poolmanager(1, 1, source_address=(address, 0))
        session.mount(origin, adapter)
        return session

    with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_until(lambda: is_listening(port), 10)
            yield origin, visitor
        finally:
            nginx.terminate()


def submit(browser, page, **fields):
    fields["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
    headers = {"Origin": re.match(r"https://[^/]+", page.url)[0]}
    return browser.post(page.url, fields, headers=headers, allow_redirects=False)


@needs_nginx
@pytest.mark.long
def test_an_assistant_connects_from_the_first_401_to_a_tool_call(site):
    origin, visitor = site
    assistant, browser = visitor(), visitor()
    challenge = assistant.post(f"{origin}/mcp").headers["WWW-Authenticate"]
    resource = assistant.get(re.search(r'resource_metadata="(.+?)"', challenge)[1]).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{origin}/mcp", [origin])
    server = assistant.get(f"{origin}/.well-known/oauth-authorization-server").json()
    metadata = {"redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
    client = {"client_id": assistant.post(server["registration_endpoint"], json=metadata).json()["client_id"]}
    asked = client | {"redirect_uri": CALLBACK, "resource": resource["resource"]}

    pkce = {"response_type": "code", "code_challenge": CHALLENGE, "code_challenge_method": "S256"}
    login = browser.get(server["authorization_endpoint"], params=asked | pkce)
    assert "max-age" in login.headers["Strict-Transport-Security"]
    consent = browser.get(origin + submit(browser, login, username="admin", password=PASSWORD).headers["Location"])
    assert {cookie.name for cookie in browser.cookies if cookie.secure} == {"csrftoken", "sessionid"}
    answer = query_of(submit(browser, consent, allow="1").headers["Location"])
    assert answer["iss"] == origin

    exchange = {"grant_type": "authorization_code", "code": answer["code"], "code_verifier": VERIFIER}
    tokens = assistant.post(server["token_endpoint"], asked | exchange).json()
    refresh = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
    tokens = assistant.post(server["token_endpoint"], client | refresh).json()
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "caderninho_status"}}
    reply = assistant.post(f"{origin}/mcp", json=call, headers={"Authorization": f"Bearer {tokens['access_token']}"})
    assert reply.json()["result"]["structuredContent"]["connections"] == []


@needs_nginx
@pytest.mark.long
def test_one_visitor_cannot_spend_anothers_tries_or_forge_more(site):
    origin, visitor = site
    stranger, owner = visitor("127.0.0.2"), visitor()
    login, statuses = stranger.get(f"{origin}/entrar/"), []
    for guess in range(11):
        stranger.headers["X-Forwarded-For"] = f"203.0.113.{guess}"
        statuses.append(submit(stranger, login, username="admin").status_code)
    assert statuses == [200] * 10 + [429]
    assert submit(owner, owner.get(login.url), username="admin", password=PASSWORD).status_code == 302


def test_djangos_deployment_checks_pass_on_https(installation):
    installation.environment["CADERNINHO_URL"] = "https://contas.example"
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout
