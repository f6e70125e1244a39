"""The API's schema changes only on purpose. After such a change: `pytest tests/golden --record`."""


def test_the_schema_is_as_recorded(api, golden):
    schema = api.get("/api/v1/schema/", {"format": "json"}).json()
    del schema["components"]["securitySchemes"]["cookieAuth"]["name"]  # which each installation has its own of
    assert schema == golden("openapi", schema)
