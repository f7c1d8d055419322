from django.http import JsonResponse
from django.urls import URLPattern, path, re_path
from django.views.generic import RedirectView, TemplateView

from caderninho.api import openapi, routes
from caderninho.api.views import OperationView


def patterns() -> list[URLPattern]:
    return [
        *(
            path("v1/" + routes.PARAMETER.sub(r"<str:\1>", address), OperationView.as_view(routes=methods))
            for address, methods in routes.declared().items()
        ),
        # Pages, and so for logged-in administrators.
        path("docs/", TemplateView.as_view(template_name="api/docs.html"), name="api_docs"),
        path("docs", RedirectView.as_view(pattern_name="api_docs")),
        path("openapi.json", lambda _: JsonResponse(openapi.document()), name="api_schema"),
        re_path("", OperationView.as_view()),
    ]


urlpatterns = patterns()
