"""Run by OpenTLDR's own Python: prints, as JSON, what its API reads from the Neo4j that NEO4J_* name."""

import json
from datetime import date

from opentldr import KnowledgeGraph


def entry_of(entry):
    summary = entry.get_includes()
    return {
        "headline": entry.title,
        "link": entry.link,
        "summary": summary.text,
        "content_id": summary.get_summarizes().uid,
        "score": entry.get_based_on().score,
        "status": entry.metadata["status"],
    }


with KnowledgeGraph() as graph:
    requests = [
        {
            "reader": request.get_requested_by().name,
            "request": request.title,
            "text": request.text,
            "names": [entity.text for entity in graph.get_entities_by_request(request)],
            "recommended": [
                [each.get_recommends().uid, each.score] for each in graph.get_recommendations_by_request(request)
            ],
            "entries": [
                {"day": tldr.date, **entry_of(entry)}
                for tldr in graph.get_tldr_by_request(request)
                for entry in graph.get_entries_by_tldr(tldr)
            ],
        }
        for request in graph.get_all_requests()
    ]
    content = [
        [each.date, each.uid, each.title, each.text, each.url, each.get_is_from().name]
        for each in graph.get_all_content()
    ]
    names = {node.text: node for node in graph.get_all_reference_nodes()}
    path = graph.shortest_path(names["Mira Castellan"], names["Kestrel Microworks"])
    read = {"content": content, "requests": requests, "path": [node.text for node in path.nodes]}
print(json.dumps(read, default=date.isoformat))
