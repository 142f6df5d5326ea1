"""Settings, read from `FND_*` environment variables."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from fnd.errors import SetupError

_TOPIC = r"^[A-Za-z0-9._-]{1,249}$"
_TOPICS = r"^[A-Za-z0-9._-]{1,249}( *, *[A-Za-z0-9._-]{1,249})*$"
_BASE_URL = r"^https?://[^\s/?#][^\s?#]*$"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FND_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".fnd")
    model: Path | None = None
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    threads: int | None = Field(default=None, ge=1)
    policy: Path | None = None
    recheck_days: float = Field(default=7, ge=0, le=36_500)
    features: Path | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    http_host: str = "127.0.0.1"
    http_port: int | None = Field(default=None, ge=0, le=65_535)
    trusted_proxies: str = "127.0.0.1,::1"
    session_hours: float = Field(default=12, gt=0, le=8760)

    # These two may hold passwords.
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    broker_prefix: str = "fnd:"
    kafka_servers: str | None = None
    kafka_posts_topic: str = Field(default="fnd.posts", pattern=_TOPICS)
    kafka_verdicts_topic: str = Field(default="fnd.verdicts", pattern=_TOPIC)
    kafka_group: str = "fnd"
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_username: str | None = None
    kafka_password: str | None = Field(default=None, repr=False)
    kafka_ca_file: Path | None = None
    kafka_cert_file: Path | None = None
    kafka_key_file: Path | None = None
    kafka_key_password: str | None = Field(default=None, repr=False)
    kafka_compression: Literal["none", "gzip", "snappy", "lz4", "zstd"] = "lz4"
    mapping: str | None = None
    inbox_limit: int = Field(default=500_000, ge=1, le=10**9)
    batch_size: int = Field(default=256, ge=1, le=4096)
    lease_seconds: float = Field(default=30, gt=0, le=86_400)
    spare_batches: int = Field(default=3, ge=1)

    webhooks: str | None = Field(default=None, repr=False)
    webhook_timeout_seconds: float = Field(default=15, gt=0, le=300)
    retention_days: float | None = Field(default=None, gt=0, le=36_500)
    sample_rate: float = Field(default=0.001, ge=0, le=1)
    sample_limit: int = Field(default=200, ge=0, le=100_000)
    appeal_days: float = Field(default=183, ge=0, le=36_500)
    case_lease_seconds: float = Field(default=600, gt=0, le=86_400)
    skip_hours: float = Field(default=24, ge=0, le=8760)
    public_url: str | None = Field(default=None, pattern=_BASE_URL)

    llm_url: str | None = Field(default=None, repr=False, pattern=r"^https?://\S+$")
    llm_model: str | None = None
    llm_api_key: str | None = Field(default=None, repr=False, pattern=r"^[!-~]+$")
    llm_timeout_seconds: float = Field(default=60, gt=0, le=3600)
    llm_concurrency: int = Field(default=4, ge=1, le=256)

    follow_ups: str | None = Field(default=None, pattern=r"^(none|(narrative|lookup)(,(narrative|lookup))?)$")
    narrative_backlog: int = Field(default=2000, ge=0, le=10**9)
    factcheck_key: str | None = Field(default=None, repr=False, pattern=r"^[!-~]+$")
    factcheck_url: str = Field(default="https://factchecktools.googleapis.com", repr=False, pattern=_BASE_URL)
    factcheck_publishers: str = ""
    news_url: str | None = Field(default=None, repr=False, pattern=_BASE_URL)
    lookup_risk_band: float = Field(default=0.1, ge=0, le=1)
    lookup_freshness_from: float = Field(default=0.4, ge=0, le=1)
    lookup_freshness_to: float = Field(default=0.6, ge=0, le=1)
    lookup_cache_seconds: float = Field(default=21_600, ge=0, le=10**8)
    lookup_timeout_seconds: float = Field(default=10, gt=0, le=300)
    lookups_per_minute: float = Field(default=60, ge=1, le=10**6)

    @property
    def posts_topics(self) -> list[str]:
        return list(dict.fromkeys(topic.strip() for topic in self.kafka_posts_topic.split(",")))

    @property
    def is_embedded(self) -> bool:
        """Whether no workers are there to assess posts: they need both a broker and Postgres."""
        return not (self.broker_url and (self.database_url or "").startswith("postgres"))

    @property
    def sqlite_file(self) -> Path:
        """The database, unless `database_url` names another."""
        return self.home.expanduser() / "fnd.db"


def load_settings(**overrides: Any) -> Settings:
    """Settings from the environment; an override that is None is left to it."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        causes = (f"FND_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise SetupError("; ".join(causes)) from None
