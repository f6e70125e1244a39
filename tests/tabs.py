"""A page's form as a browser's tab holds it: with its hidden fields, and with what was stored when it was loaded."""

from urllib.parse import urljoin

from lxml import html


class Tab:
    def __init__(self, client, path, holding):
        """`holding` is an XPath condition that picks the form, such as `.//*[@name='public']`."""
        self._client, self._path, self._holding = client, path, holding
        self._show(client.get(path))

    def _show(self, response):
        self.form = html.fromstring(response.text).xpath(f"//form[{self._holding}]")[0]

    @property
    def confirmation(self):
        return self.form.get("data-confirm") or " ".join(self.form.text_content().split())

    def submit(self, **typed):
        """False unticks a box. A form that comes back with errors takes this one's place."""
        values = {}
        for name, value in self.form.form_values():
            values.setdefault(name, []).append(value)
        values = {name: value for name, value in (values | typed).items() if value is not False}
        response = self._client.post(urljoin(self._path, self.form.get("action", "")), values, follow=True)
        if response.status_code == 400:
            self._show(response)
        return response


def field(name):
    return f".//*[@name='{name}']"


def action(end):
    return f"contains(@action, '{end}')"
