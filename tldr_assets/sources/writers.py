"""The model that writes summaries: behind an OpenAI-compatible endpoint, or on this machine."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from http.client import responses
from pathlib import Path

import orjson

from tldr_assets.briefing.written import Writer
from tldr_assets.errors import ModelError
from tldr_assets.settings.writing import WritingSettings
from tldr_assets.sources.models import first_line
from tldr_assets.sources.torch_models import load_writer

_LARGEST_REPLY = 1_000_000
_ADVICE = {
    401: "; check `api_key`",
    403: "; check `api_key`",
    404: "; check `model`, and whether `endpoint` ends in /v1",
}


def open_writer(settings: WritingSettings, home: Path) -> Writer:
    """Nothing is loaded or called before the first prompt."""
    if settings.endpoint:
        return partial(_ask_endpoint, settings)
    load = cache(lambda: load_writer(str(settings.model), home))

    def write(prompt: str) -> str:
        generate = load()
        try:
            return generate(prompt)
        except Exception as error:  # torch's and transformers' errors share no base
            raise ModelError(f"The model {settings.model} failed: {first_line(error)}") from error

    return write


def _ask_endpoint(settings: WritingSettings, prompt: str) -> str:
    # In a thread of its own, since a notebook's event loop can't be entered again.
    with ThreadPoolExecutor(1) as thread:
        body = thread.submit(asyncio.run, _post(settings, prompt)).result()
    with suppress(ValueError, LookupError, TypeError):
        if isinstance(reply := orjson.loads(body)["choices"][0]["message"]["content"], str):
            return reply
    raise ModelError("The endpoint's answer is not a chat completion")


async def _post(settings: WritingSettings, prompt: str) -> bytes:
    """No error quotes the server or the HTTP client, since either may repeat the key."""
    import aiohttp

    url = f"{settings.endpoint}/chat/completions"
    headers = {"Authorization": f"Bearer {settings.api_key.get_secret_value().strip()}"} if settings.api_key else {}
    # Only what every server accepts: some models refuse a temperature, or `max_tokens`.
    question = {"model": settings.model, "messages": [{"role": "user", "content": prompt}]}
    # A proxy is for the outside world, which is reached by https; it must not get a local server's plain text.
    session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(settings.timeout), trust_env=url.startswith("https"))
    try:
        async with session, session.post(url, json=question, headers=headers, allow_redirects=False) as response:
            if (status := response.status) != 200:
                raise ModelError(f"The endpoint answered {status} {responses.get(status, '')}{_ADVICE.get(status, '')}")
            body = b""
            async for chunk in response.content.iter_any():
                if len(body := body + chunk) > _LARGEST_REPLY:
                    raise ModelError("The endpoint's answer is over the limit of 1 MB")
            return body
    except TimeoutError:
        raise ModelError(f"The endpoint took over the limit of {settings.timeout:g} s") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise ModelError(f"The endpoint can't be reached ({type(error).__name__})") from None
