"""Which network addresses a stranger's link may lead to."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Network = IPv4Network | IPv6Network

# IPv6 addresses that stand for the IPv4 address in their last four bytes: mapped, and translated by NAT64.
_CARRIERS = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))
_GLOBAL_UNICAST = IPv6Network("2000::/3")


def may_visit(address: str, allowed: Iterable[Network] = ()) -> bool:
    """Whether the address is public or in an allowed network. One that isn't plainly spelt is neither."""
    try:
        ip = ip_address(address)
    except ValueError:
        return False
    if isinstance(ip, IPv6Address):
        ip = IPv4Address(ip.packed[-4:]) if any(ip in carrier for carrier in _CARRIERS) else ip.sixtofour or ip
    is_public = ip.is_global and not ip.is_multicast and (ip.version == 4 or ip in _GLOBAL_UNICAST)
    return is_public or any(ip in network for network in allowed)
