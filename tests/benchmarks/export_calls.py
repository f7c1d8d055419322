from tests.benchmarks.calls import Call

CALLS = [Call("Export the year as XLSX", page="/exportar/year/?format=xlsx")]
