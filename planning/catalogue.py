"""The modules that define this app's operations."""

from planning import deletion as deletion
from planning.features import modules_named

modules_named("catalogue")
