from django.urls import URLPattern, path, re_path

from caderninho.api import routes
from caderninho.api.views import OperationView


def patterns() -> list[URLPattern]:
    return [
        *(
            path("v1/" + routes.PARAMETER.sub(r"<str:\1>", address), OperationView.as_view(routes=methods))
            for address, methods in routes.declared().items()
        ),
        re_path("", OperationView.as_view()),
    ]


urlpatterns = patterns()
