from tests.benchmarks.calls import Call

CALLS = [Call("Statement files", rest="GET statements", page="/arquivos/")]
