"""Say why a download failed, in words that point to the remedy."""

import ssl
from http import HTTPStatus
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def causes(error: BaseException) -> list[BaseException]:
    """The error and all that lie behind it. HTTP clients wrap the telling one in several of their own."""
    chain = [error]
    while (behind := chain[-1].__cause__ or chain[-1].__context__) and behind not in chain:
        chain.append(behind)
    return chain


def http_status(error: BaseException) -> int | None:
    """The status that the server answered with, as httpx or urllib keeps it."""
    found = (getattr(getattr(each, "response", None), "status_code", None) for each in causes(error))
    return next(filter(None, found), getattr(error, "status", None))


def why_unreachable(error: BaseException, url: str) -> str:
    """The proxy's address is never shown, since it may hold a password."""
    scheme, host, status = urlsplit(url).scheme, urlsplit(url).hostname or url, http_status(error)
    tls = next((each for each in causes(error) if isinstance(each, ssl.SSLError)), None)
    if isinstance(tls, ssl.SSLCertVerificationError):
        return f"the TLS certificate of {host} is not trusted; SSL_CERT_FILE names the authorities to trust"
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return f"{host} is limiting the rate of requests; try again in a few minutes"
    if status and status != HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return f"{host} answered with HTTP status {status}; try again later"
    if status or ({scheme, "all"} & getproxies().keys() and not proxy_bypass(host)):
        return f"{host} cannot be reached through the proxy; check HTTPS_PROXY or the system's proxy settings"
    if tls:
        return f"no TLS connection to {host} can be made ({tls.reason})"
    return f"{host} cannot be reached; run `zsvmr download` once with a network"
