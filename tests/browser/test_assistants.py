import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from mcp_bridge import call_log
from mcp_bridge.models import Grant
from tests.mcp_bridge.oauth_client import Application, query_of


class Callback(BaseHTTPRequestHandler):
    """Like many a real one, it redirects once more, to another host."""

    def do_GET(self):
        self.send_response(302 if self.path.startswith("/callback") else 200)
        self.send_header("Location", f"http://localhost:{self.server.server_port}/done?{self.path.partition('?')[2]}")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def callback():
    with ThreadingHTTPServer(("127.0.0.1", 0), Callback) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/callback"
        server.shutdown()


def test_consent_reaches_the_client_under_the_csp_and_can_be_revoked(page, callback):
    application = Application(redirect_uris=[callback])
    page.goto(application.address(resource=None))
    expect(page.get_by_label("Só consultar")).to_be_checked()
    page.get_by_label("Consultar e alterar").check()
    page.get_by_role("button", name="Autorizar").click()
    page.wait_for_url("**/done?*")
    assert application.exchange(query_of(page.url)["code"]).json()["scope"] == "read write"

    page.goto("/assistentes/")
    page.get_by_role("link", name="Consulta e altera").click()
    page.get_by_role("link", name="7 dias").click()
    expect(page.get_by_role("link", name="7 dias")).to_have_attribute("aria-current", "page")
    page.get_by_role("link", name="Revogar acesso").click()
    page.get_by_role("button", name="Revogar").click()
    expect(page.get_by_text("Encerrados")).to_be_visible()
    assert not Grant.objects.get().active


def test_a_new_token_works_in_the_api_reference(page):
    page.goto("/assistentes/")
    page.get_by_role("link", name="Novo token").click()
    page.get_by_label("Nome").fill("Planilha")
    page.get_by_role("button", name="Criar token").click()
    token = page.get_by_text("cad_").inner_text()

    page.goto("/api/docs/")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.get_by_label("auth-bearer-value").fill(token)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close", exact=True).last.click()
    status = page.get_by_text("Caderninho status")
    for _ in range(100):  # only the operations in view are drawn
        if status.count():
            break
        page.mouse.wheel(0, 500)
        page.wait_for_timeout(100)
    status.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"people"')
    call_log.flush()
