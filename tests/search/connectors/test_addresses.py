"""Pure functions: nothing here is looked up or connected to."""

from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.http.addresses import Allowance, is_public
from search.messages import Problem

PRIVATE = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.0.0.200 192.168.1.1 198.18.0.1
224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 fd00::1 fe80::1 fec0::1 ff0e::1 64:ff9b:1::1 2001::1 2001:db8::1"""


def test_only_global_unicast_is_public():
    assert [each for each in PRIVATE.split() if is_public(ip_address(each))] == []
    assert is_public(ip_address("172.32.0.1")) and is_public(ip_address("2600::1"))


@given(st.ip_addresses(v=4) | st.ip_addresses(network="10.0.0.0/8"))
def test_an_address_inside_an_ipv6_one_counts_as_itself(address):
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", b"\x20\x02" + address.packed + bytes(10)):
        assert is_public(IPv6Address(wrapped)) == is_public(address)


def test_an_operator_opens_names_and_networks():
    allowance, inside = Allowance.parse("Wiki.example, *.corp.example 10.1.0.0/16,::1"), ip_address("10.9.0.1")
    hosts = ["wiki.example.", "a.b.corp.example", "corp.example", "notcorp.example", "wiki.example.other"]
    assert [allowance.permits(host, inside) for host in hosts] == [True, True, False, False, False]
    assert all(allowance.permits("x", ip_address(each)) for each in ("10.1.2.3", "::ffff:10.1.2.3", "::1"))
    with pytest.raises(Problem, match="http://wiki"):
        Allowance.parse("http://wiki")
