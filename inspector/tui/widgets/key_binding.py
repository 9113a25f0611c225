"""Short ways to declare an action, with a key or without."""

from textual.binding import Binding

NO_KEY = "unbound:"


def key_binding(keys: str, action: str, id: str, tooltip: str, hint: str = "") -> Binding:
    """A key that the palette describes with `tooltip`. With a `hint`, the key bar shows it too."""
    return Binding(keys, action, hint or tooltip, show=bool(hint), tooltip=tooltip, id=id)


def palette_action(action: str, id: str, tooltip: str, hint: str = "") -> Binding:
    """An action without a default key. It is bound to a name that no terminal sends, so `[keys]` finds it."""
    return Binding(NO_KEY + id, action, hint or tooltip, bool(hint), "^p", tooltip=tooltip, id=id)
