from urllib.parse import urlsplit

SECRET = "Tr0ub4dor"
PASSWORD = f"{SECRET}@/x"


def through(relay, url, most):
    """The same URL, on a connection that drops after so many bytes."""
    port = urlsplit(url).port
    return url.replace(f":{port}", f":{relay(port, most)}")
