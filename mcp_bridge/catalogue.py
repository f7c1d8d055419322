"""The modules that define this app's operations."""

from mcp_bridge import activity as activity
from mcp_bridge import grants as grants
