from django.urls import path, re_path
from django.views.generic import TemplateView

from mcp_bridge import endpoint

urlpatterns = [
    re_path(r"^mcp/?$", endpoint.mcp, name="mcp"),
    path("assistentes/", TemplateView.as_view(template_name="base.html"), name="assistants"),
]
