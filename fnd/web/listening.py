"""Taking a port."""

import errno
import socket

from fnd.errors import SetupError


def listen(host: str, port: int, advice: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError) as error:  # TypeError is for a host name that cannot be encoded
        cause = "it is in use" if getattr(error, "errno", None) == errno.EADDRINUSE else error
        raise SetupError(f"cannot listen on {host} port {port} ({cause}): {advice}") from None
    # Connections inherit it. Without it a reply's body waits 40 ms for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
