"""What logging in keeps in the database, where every process sees it."""

from django.db import models


class LoginAttempt(models.Model):
    address = models.CharField(max_length=64)  # a keyed hash
    made_at = models.DateTimeField(db_index=True)

    class Meta:
        db_table = "login_attempts"


class SetupLink(models.Model):
    digest = models.CharField(primary_key=True, max_length=64)
    expires_at = models.DateTimeField()
    opened = models.BooleanField(default=False)

    class Meta:
        db_table = "setup_links"
