from ontobus.support.cache import cached
from ontobus.support.workspace import Workspace


def test_a_file_that_appears_during_a_build_is_not_remembered_once_it_is_gone(ws):
    workspace = Workspace(ws.root)

    def build_as_it_appears():
        return ws.schema("types: {}").read_text()

    assert cached(workspace, "schema", [workspace.schema], build_as_it_appears) == "types: {}"
    workspace.schema.unlink()
    assert cached(workspace, "schema", [workspace.schema], lambda: "nothing") == "nothing"
    assert cached(workspace, "schema", [workspace.schema], lambda: "built again") == "nothing"
