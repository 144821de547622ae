"""Reaching S3, or any server that speaks its protocol. The client loads on first use."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from tldr_assets.errors import SettingsError, StoreError, TldrError
from tldr_assets.extras import extra

_RETRIES = 2
_REFUSED_LOGIN = {"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken"}


class S3Place(NamedTuple):
    bucket: str
    prefix: str  # empty, or ending in a slash

    @classmethod
    def parse(cls, url: str, environment: Mapping[str, str]) -> "S3Place":
        """`s3://bucket/prefix`. Without a bucket, OpenTLDR's S3_BUCKET names it."""
        scheme, _, rest = url.partition("://")
        bucket, _, prefix = rest.partition("/")
        if scheme.casefold() != "s3" or ":" in bucket or "@" in bucket:
            raise SettingsError(
                "An S3 address should be s3://bucket/prefix, with its keys in AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY and its server in `stores.s3_endpoint`"
            )
        if not (bucket := bucket or environment.get("S3_BUCKET", "")):
            raise SettingsError("An S3 address needs a bucket: write s3://bucket/prefix, or set S3_BUCKET")
        return cls(bucket, "".join(f"{part}/" for part in prefix.split("/") if part))

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}"


def open_s3_client(
    environment: Mapping[str, str], endpoint: str | None = None, region: str | None = None, *, anonymous: bool = False
) -> Any:
    """A boto3 client. Its keys are OpenTLDR's S3_ACCESS_KEY_ID and S3_SECRET_KEY, else wherever AWS's tools look."""
    with extra("s3", "S3"):
        from dagster_aws.s3 import S3Resource
    if endpoint and ("@" in endpoint or not endpoint.startswith(("http://", "https://"))):
        raise SettingsError("An S3 endpoint should be http://HOST:PORT or https://HOST, without a login")
    resource = S3Resource(
        endpoint_url=endpoint,
        region_name=region,
        use_unsigned_session=anonymous,
        max_attempts=_RETRIES,
        aws_access_key_id=environment.get("S3_ACCESS_KEY_ID") or None,
        aws_secret_access_key=environment.get("S3_SECRET_KEY") or None,
    )
    try:
        with s3_errors("use S3"):
            return resource.get_client()
    except ValueError:
        raise SettingsError("The S3 endpoint or region is not a valid one") from None


@contextmanager
def s3_errors(action: str, kind: type[TldrError] = StoreError) -> Iterator[None]:
    """Turns the client's errors into one sentence, "Can't ACTION: CAUSE", that holds no key."""
    from botocore import exceptions

    try:
        yield
    except exceptions.ClientError as error:
        code = error_code(error)
        cause = "the server refused the keys" if code in _REFUSED_LOGIN else error.response["Error"].get("Message")
        raise kind(f"Can't {action}: {cause} ({code})") from None
    except exceptions.NoCredentialsError:
        raise kind(f"Can't {action}: there are no keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY") from None
    except exceptions.SSLError as error:
        raise kind(f"Can't {action}: {error.kwargs['error']}") from None
    except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
        # Its own words may quote a header, and so a key.
        host = str(error.kwargs.get("endpoint_url", "")).partition("://")[2].partition("/")[0].rpartition("@")[2]
        cause = f"the server at {host} doesn't answer" if host else f"the request failed ({type(error).__name__})"
        raise kind(f"Can't {action}: {cause}") from None
    except exceptions.BotoCoreError as error:
        raise kind(f"Can't {action}: {' '.join(str(error).split())}") from None


def error_code(error: Exception) -> str:
    """S3's name for what went wrong, such as NoSuchKey; empty if the server didn't answer."""
    return str((getattr(error, "response", None) or {}).get("Error", {}).get("Code", ""))
