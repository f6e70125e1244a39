"""Which network addresses the server may fetch from. Nothing here looks up a name or opens a connection."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from search.messages import Problem

Address = IPv4Address | IPv6Address

_UNICAST = IPv6Network("2000::/3")
_TRANSLATED = IPv6Network("64:ff9b::/96")  # NAT64
# Some versions of Python take the first for global. The second is a service inside every Azure network.
_INSIDE = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))
_NAME = re.compile(r"(?:\*\.)?(?:[a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if isinstance(address, IPv6Address):
        return address in _UNICAST and address.is_global and not address.teredo
    return address.is_global and not address.is_multicast and not any(address in network for network in _INSIDE)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one leads to, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _TRANSLATED:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@dataclass(frozen=True)
class Allowance:
    """The private hosts and networks that the operator has opened."""

    names: tuple[str, ...] = ()
    networks: tuple[IPv4Network | IPv6Network, ...] = ()

    @classmethod
    def parse(cls, setting: str) -> "Allowance":
        names, networks = [], []
        for item in setting.lower().replace(",", " ").split():
            if _NAME.fullmatch(item):
                names.append(item)
                continue
            try:
                networks.append(ip_network(item, strict=False))
            except ValueError:
                raise Problem(
                    "WHETSTONE_FETCH_ALLOW lists host names, addresses and networks, such as "
                    "wiki.example.com,*.corp.example.com,10.1.0.0/16. '%(item)s' is none of these.",
                    item=item,
                ) from None
        return cls(tuple(names), tuple(networks))

    def permits(self, host: str, address: Address) -> bool:
        return self._has_name(host) or is_public(address) or self._has_address(address)

    def lists(self, host: str) -> bool:
        """Whether the operator has opened this very name or address."""
        with suppress(ValueError):
            return self._has_address(ip_address(host))
        return self._has_name(host)

    def _has_name(self, host: str) -> bool:
        host = host.lower().rstrip(".")
        return any(host == name or (name.startswith("*.") and host.endswith(name[1:])) for name in self.names)

    def _has_address(self, address: Address) -> bool:
        return any(_unwrapped(address) in network for network in self.networks)
