"""The authorisation server: django-oauth-toolkit validates, issues and rotates; these views narrow what it accepts."""
