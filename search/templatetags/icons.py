"""`{% icon "name" %}`: a line drawing on a 24-unit grid, in the colour of the text around it."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()

_RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z"
PATHS = {
    "agent": "M10 6l1.9 5.1L17 13l-5.1 1.9L10 20l-1.9-5.1L3 13l5.1-1.9zM18.5 3v5M16 5.5h5",
    "alert": f"{_RING}M12 7.5v5.5M12 16.4v.1",
    "arrow-down": "M12 5v14M6 13l6 6 6-6",
    "ask": "M12 19V5M6 11l6-6 6 6",
    "back": "M19 12H5M11 6l-6 6 6 6",
    "branch": "M7 3v13a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M17 9a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5c0 5-10 2-10 7",
    "check": "M5 12.5l4.5 4.5L19 7.5",
    "close": "M6 6l12 12M18 6L6 18",
    "collection": "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5L12 21l9-4.5",
    "copy": "M9 9h11v11H9zM5 15H4V4h11v1",
    "down": "M7 10l5 5 5-5",
    "download": "M12 4v11M7.5 10.5L12 15l4.5-4.5M4 15v5h16v-5",
    "exclude": f"{_RING}M5.7 5.7l12.6 12.6",
    "external": "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
    "file": "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
    "flag": "M6 21V4h12l-3 4.5 3 4.5H6",
    "folder": "M3 5h6l2 3h10v11H3z",
    "globe": f"{_RING}M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18",
    "grip": "M9 6h.1M15 6h.1M9 12h.1M15 12h.1M9 18h.1M15 18h.1",
    "history": f"{_RING}M12 7v5l3.5 2",
    "keyboard": "M3 6h18v12H3zM7 10h.1M12 10h.1M17 10h.1M8 14.5h8",
    "link": "M10 14l4-4M11 7l2-2a4.2 4.2 0 0 1 6 6l-2 2M13 17l-2 2a4.2 4.2 0 0 1-6-6l2-2",
    "lock": "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
    "menu": "M4 7h16M4 12h16M4 17h16",
    "options": "M4 8h9M17 8h3M4 16h3M11 16h9M15 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 14a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
    "pencil": "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
    "people": "M9 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2.5 19.5c1-6 12-6 13 0M16 5.5c3 1 3 5 0 6M18 15l3 4.5",
    "person": "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5c1-6.5 14-6.5 15 0",
    "pin": "M9 4h6l-.7 6 3.7 4H6l3.7-4zM12 14v7",
    "plus": "M12 5v14M5 12h14",
    "quote": "M4 5v14M9 7h11M9 12h11M9 17h7",
    "retry": "M19.5 13a7.5 7.5 0 1 1-2-6.2L20 9M20 4v5h-5",
    "search": "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
    "store": "M4 9l1.5-5h13L20 9v2H4zM5.5 11v9h13v-9M10 20v-5h4v5",
    "theme": f"{_RING}M12 3v18M12 8l4-4M12 13l7-7M12 18l8.5-8.5",
    "thumb-down": "M17 13V4H6.5L4 12v2h6l-1 5 2.5 1zM17 4h3.5v9H17",
    "thumb-up": "M7 11v9h10.5L20 12v-2h-6l1-5-2.5-1zM7 20H3.5v-9H7",
    "trash": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    "undo": "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4",
    "upload": "M12 15V4M7.5 8.5L12 4l4.5 4.5M4 15v5h16v-5",
    "verified": f"{_RING}M8 12.3l2.8 2.8L16 9.5",
}


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>', PATHS[name])
