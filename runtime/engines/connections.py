"""Many HTTP requests at once to one server.

Not httpx, whose pool looks at every connection for every waiting request.
"""

import contextlib
import re
import resource
import ssl
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import certifi
import orjson

from runtime.config.credentials import HIDDEN, SHORTEST_KEY
from runtime.errors import first_line

if TYPE_CHECKING:  # imported at the first request, since most commands make none
    import aiohttp

_KEEP_ALIVE = 2  # seconds; servers hang up after 5
_OPEN_FILES = 65536


class NoAnswer(Exception):
    """The connection failed, or the time ran out."""


class InvalidUrl(NoAnswer):
    """No request can be made of it."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    content: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        return self.content.decode(errors="replace")

    def json(self) -> Any:
        return orjson.loads(self.content)


class Connections:
    def __init__(self, url: str, key: str | None, timeout: float, direct: bool = False) -> None:
        """`direct` ignores the environment's proxies."""
        self.url = url
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._key = key or ""
        self._timeout = timeout
        self._direct = direct
        self._session: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def send(
        self, route: str, body: dict[str, Any] | None = None, timeout: float | None = None
    ) -> Response:
        """A POST of `body`, or else a GET. It follows no redirect."""
        import aiohttp

        self._session = self._session or self._open()
        data = None if body is None else orjson.dumps(body)
        try:
            async with self._session.request(
                "POST" if data else "GET",
                self.url + route,
                data=data and aiohttp.BytesPayload(data, content_type="application/json"),
                headers=self._headers,
                proxy=self._proxy,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(timeout or self._timeout, sock_connect=10),
            ) as response:
                content = await response.read()
                if (
                    response.status >= 300
                    or b'"error"' in content
                    or len(self._key) >= SHORTEST_KEY
                ):
                    content = self._without_key(content)
                return Response(response.status, response.headers, content)
        except ValueError as error:
            raise InvalidUrl(f"isn't a valid URL: {first_line(error)}") from None
        except aiohttp.ClientHttpProxyError as error:  # its text has the proxy's password
            raise NoAnswer(f"the proxy answered {error.status}") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise NoAnswer(self._without_key(first_line(error).encode()).decode()) from None

    def _without_key(self, said: bytes) -> bytes:
        """A server may echo it, even in a reply, and some escape a slash in JSON."""
        for spelling in filter(None, (self._key, self._key.replace("/", "\\/"))):
            if spelling.encode() in said:
                edge = (
                    "" if len(spelling) >= SHORTEST_KEY else r"(?!\B(?<=\w))"
                )  # no x in "context"
                said = re.sub(f"{edge}{re.escape(spelling)}{edge}".encode(), HIDDEN.encode(), said)
        return said

    def _open(self) -> "aiohttp.ClientSession":
        import aiohttp

        _allow_many_sockets()
        trusted: ssl.SSLContext | bool = True
        if self.url.startswith("https:"):
            trusted = ssl.create_default_context()
            trusted.load_verify_locations(certifi.where())  # some Pythons come with none
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE, ssl=trusted)
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    @cached_property
    def _proxy(self) -> str | None:
        """aiohttp would look it up for each request, on a thread, and also read ~/.netrc."""
        parts, proxies = urlsplit(self.url), urllib.request.getproxies()
        if self._direct or urllib.request.proxy_bypass(parts.netloc):
            return None
        proxy = proxies.get(parts.scheme) or proxies.get("all")
        return proxy and (proxy if "://" in proxy else f"http://{proxy}")


def _allow_many_sockets() -> None:
    """The usual soft limit of 1,024 is less than a few replicas take."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
