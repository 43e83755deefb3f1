"""S3, Google Cloud Storage and Azure, through Arrow's own file systems."""

import os
from dataclasses import replace
from urllib.parse import urlsplit

from pyarrow import fs

from truecast.core.errors import InputError
from truecast.core.urls import Url

RETRY_SECONDS = 30  # Google's client would go on for a quarter of an hour


def open_store(url: Url) -> tuple[fs.FileSystem, str]:
    """With the path in it. That is taken as typed, so it may hold spaces and wildcards."""
    bucket, _, path = url.place.partition("/")
    if url.kind == "az":
        return _azure(), url.place.rstrip("/")
    if url.kind in ("gs", "gcs"):
        url = url.with_defaults(retry_limit_seconds=RETRY_SECONDS)
    store, root = fs.FileSystem.from_uri(str(replace(url, place=f"{bucket}/")))
    return store, f"{root.rstrip('/')}/{path}".strip("/")


def _azure() -> fs.FileSystem:
    """`az://` names no account. Arrow reads none of the variables that Azure's own tools do."""
    text = os.environ.get("AZURE_STORAGE_CONNECTION_STRING", "")
    said = dict(pair.partition("=")[::2] for pair in text.split(";"))

    def given(key: str, *variables: str) -> str | None:
        found = (os.environ.get(f"AZURE_STORAGE_{name}") for name in variables)
        return said.get(key) or next(filter(None, found), None)

    if not (account := given("AccountName", "ACCOUNT_NAME", "ACCOUNT")):
        raise InputError("An az:// URL needs AZURE_STORAGE_ACCOUNT_NAME in the environment.")
    endpoint, options = urlsplit(said.get("BlobEndpoint", "")), {}
    if endpoint.path.strip("/"):  # a server of one's own, which has the account in its path
        for service in ("blob", "dfs"):
            options[f"{service}_storage_authority"] = endpoint.netloc
            options[f"{service}_storage_scheme"] = endpoint.scheme
    key = given("AccountKey", "ACCOUNT_KEY", "KEY")
    token = None if key else given("SharedAccessSignature", "SAS_TOKEN")
    token = token and f"?{token.lstrip('?')}"
    return fs.AzureFileSystem(account, account_key=key, sas_token=token, **options)
