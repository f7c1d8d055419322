from tests.mcp_bridge.conftest import reader as reader
from tests.mcp_bridge.conftest import samples as samples
from tests.mcp_bridge.conftest import writer as writer
