from typing import Any

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["caderninho.api.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": [],  # the registry authorises
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "URL_FORMAT_OVERRIDE": None,  # "format" may be an operation's field
}
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "DEFAULT_GENERATOR_CLASS": "caderninho.api.openapi.Generator",
    "OAS_VERSION": "3.1.0",
}
