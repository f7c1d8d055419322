"""The environment variables, validated once at start."""

from pathlib import Path

from cryptography.fernet import Fernet
from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True)

    caderninho_data_dir: Path = Field(default_factory=lambda: user_data_path("caderninho"))
    caderninho_url: str = "http://127.0.0.1:8000"
    caderninho_secret_key: str = ""
    caderninho_encryption_key: str = ""
    database_url: str = ""
    admin_password: str = ""
    pluggy_client_id: str = ""
    pluggy_client_secret: str = ""
    pluggy_api_url: str = "https://api.pluggy.ai"
    sentry_dsn: str = ""
    clef_enabled: bool = False
    cloudflare_account_id: str = ""
    cloudflare_api_token: str = ""
    cloudflare_api_url: str = "https://api.cloudflare.com/client/v4"


def stored_key(path: Path) -> str:
    """The key in that file, generated on first use."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(Fernet.generate_key())
    return path.read_text()
