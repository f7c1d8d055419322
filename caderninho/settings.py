"""Django's settings, from the validated environment."""

from pathlib import Path
from typing import Any

import dj_database_url
import django_stubs_ext

from caderninho.api.settings import REST_FRAMEWORK as REST_FRAMEWORK
from caderninho.api.settings import SPECTACULAR_SETTINGS as SPECTACULAR_SETTINGS
from caderninho.config import Config, stored_key
from mcp_bridge.oauth_settings import oauth_settings

django_stubs_ext.monkeypatch()  # lets ModelAdmin[Model] and its like be subscripted at run time

_config = Config()
_package = Path(__file__).resolve().parent
# The wheel carries templates and static files inside this package; a checkout has them beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent

DATA_DIR = _config.caderninho_data_dir
PUBLIC_URL = _config.caderninho_url
ADMIN_PASSWORD = _config.admin_password
PLUGGY_API_URL = _config.pluggy_api_url
PLUGGY_CLIENT_ID = _config.pluggy_client_id
PLUGGY_CLIENT_SECRET = _config.pluggy_client_secret
SECRET_KEY = _config.caderninho_secret_key or stored_key(DATA_DIR / "secret.key")
ENCRYPTION_KEY = _config.caderninho_encryption_key or stored_key(DATA_DIR / "encryption.key")

CLEF_ENABLED = _config.clef_enabled
CLOUDFLARE_ACCOUNT_ID = _config.cloudflare_account_id
CLOUDFLARE_API_TOKEN = _config.cloudflare_api_token
CLOUDFLARE_API_URL = _config.cloudflare_api_url
CORS_ALLOWED_ORIGINS: list[str] = []

ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "caderninho.urls"

INSTALLED_APPS = [
    "caderninho",
    "mcp_bridge",
    "sync",
    "planning",
    "finance",
    "household",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "django_q",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "lucide",
    "oauth2_provider",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "household.access.AdministratorsOnlyMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["lucide.templatetags.lucide"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "household.form_renderer.WorkspaceRenderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

_sqlite: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "caderninho.sqlite3",
    "CONN_MAX_AGE": None,
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
DATABASES = {
    "default": dj_database_url.parse(_config.database_url, conn_max_age=600, conn_health_checks=True)
    if _config.database_url
    else _sqlite
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "pt-br"
TIME_ZONE = "America/Sao_Paulo"

LOGIN_URL = "/entrar/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
CSRF_COOKIE_HTTPONLY = True
AUTH_PASSWORD_VALIDATORS = [{"NAME": "household.passwords.LengthValidator"}]
SESSION_COOKIE_AGE = 8 * 60 * 60
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        "form-action": ["'self'"],
    }
}

OAUTH2_PROVIDER = oauth_settings(PUBLIC_URL)

Q_CLUSTER = {
    "name": "caderninho",
    "orm": "default",
    "workers": 2,
    "queue_limit": 1,
    "timeout": 120,
    "retry": 400,  # its clock also runs while a task waits in the prefetch queue
    "poll": 0.2,
    "ack_failures": True,
    "max_attempts": 1,
    "catch_up": False,
    "save_limit": -1,
    "time_zone": "UTC",
}
