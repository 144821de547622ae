"""The API's own documentation, as a page."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request, Response

from tldr_assets.web.rendering import page

pages = APIRouter()


@pages.get("/api")
def api_page(request: Request) -> Response:
    schema, groups = request.app.openapi(), defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            inputs = [(each["name"], each["in"], each["schema"]) for each in route.get("parameters", [])]
            inputs += [(name, "JSON body", field) for name, field in _body_fields(route, schema).items()]
            group = route.get("tags", ["More"])[0].capitalize()
            groups[group].append((method.upper(), path, route.get("description", ""), inputs))
    return page(request, "api.html", groups=groups)


def _body_fields(route: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    body = route.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    model = schema["components"]["schemas"].get(body.get("$ref", "").rpartition("/")[2], {})
    return dict(model.get("properties", {}))
