"""Ten tries at a password a minute, for each address."""

from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.utils import timezone
from django.utils.crypto import salted_hmac

from household.models import LoginAttempt

TRIES = 10
WINDOW = timedelta(minutes=1)


def admit(address: str) -> bool:
    """Counts a try, and says whether it may go ahead."""
    now = timezone.now()
    key = salted_hmac("login", _subscriber(address), algorithm="sha256").hexdigest()
    recent = LoginAttempt.objects.filter(address=key, made_at__gt=now - WINDOW)
    if recent.count() >= TRIES:
        return False
    LoginAttempt.objects.filter(made_at__lte=now - WINDOW).delete()
    LoginAttempt.objects.create(address=key, made_at=now)
    # Counted again after writing, so that simultaneous tries see each other.
    return recent.count() <= TRIES


def _subscriber(address: str) -> str:
    """One IPv6 subscriber holds a whole /64."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
    return address
