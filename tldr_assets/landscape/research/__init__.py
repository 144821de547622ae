"""Research by country and topic: from landed works to tables, and from those to indicators."""
