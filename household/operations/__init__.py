"""Operations, written once: pages, the admin, commands, REST and MCP all call the same functions."""
