"""What the OpenAI and Anthropic clients have in common."""

from abc import abstractmethod
from dataclasses import replace
from types import ModuleType
from typing import Any

from text2opt.errors import Text2OptError
from text2opt.models.api_errors import ServerError
from text2opt.models.base import Model, ModelSettings, Reply, Request
from text2opt.models.endings import check_whole_prompt_was_read
from text2opt.models.keys import Endpoint
from text2opt.models.pacing import Pacer, TransientError

Fields = dict[str, Any]


class ApiModel(Model):
    """A model behind one of the two SDKs, whose errors and options have the same names."""

    _optional_fields: tuple[str, ...] = ("temperature",)
    """Fields that are dropped from requests once the server has rejected them."""

    def __init__(
        self,
        name: str,
        settings: ModelSettings | None,
        sdk: ModuleType,
        client_class: Any,
        endpoint: Endpoint,
    ) -> None:
        super().__init__(name, settings)
        self._sdk = sdk
        self._endpoint = endpoint
        self._pacer = Pacer(self.settings.concurrency, self.settings.request_timeout)
        self._has_answered = False
        self._rejected: set[str] = set()
        self._client = client_class(
            base_url=endpoint.url,
            # Given no key, the client would look for one in the environment.
            api_key=endpoint.key or "none",
            max_retries=0,
            timeout=sdk.Timeout(None, connect=10.0),
            http_client=sdk.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        if not endpoint.is_providers:
            # The SDKs add headers from *_CUSTOM_HEADERS, which often hold a gateway's secret.
            self._client._custom_headers = {}

    @abstractmethod
    def _fields(self, request: Request) -> Fields:
        """The request's settings, under the API's names. None stands for one that is not set."""

    @abstractmethod
    async def _ask(self, request: Request, fields: Fields) -> Reply:
        """Make one attempt, which may raise `ServerError` or the SDK's errors."""

    async def generate(self, request: Request) -> Reply:
        """Send `request` with retries, and check that the server read the whole prompt."""
        reply = await self._pacer.send(lambda: self._attempt(request))
        check_whole_prompt_was_read(request, reply)
        return reply

    async def close(self) -> None:
        """Close the HTTP client."""
        await self._client.close()

    async def _attempt(self, request: Request) -> Reply:
        fields = self._fields(request)
        fields = {k: v for k, v in fields.items() if v is not None and k not in self._rejected}
        try:
            reply = await self._send(request, fields)
        except ServerError as error:
            if self._adapt(error, fields):
                return await self._attempt(request)
            if not error.is_content_filter:
                unproven = None if self._has_answered else self.name
                raise error.explain(self._endpoint, unproven) from None
            reply = Reply("", refusal=error.message)
        self._has_answered = True
        redact = self._endpoint.redact
        return replace(
            reply,
            text=redact(reply.text),
            refusal=redact(reply.refusal),
            reasoning=redact(reply.reasoning),
            tool_calls=tuple(c | {"arguments": redact(c["arguments"])} for c in reply.tool_calls),
            native=redact(reply.native),
            ignored=tuple(name for name in ("seed", "temperature") if name not in fields),
        )

    async def _send(self, request: Request, fields: Fields) -> Reply:
        host = self._endpoint.host
        try:
            return await self._ask(request, fields)
        except (ServerError, Text2OptError):
            raise
        except self._sdk.APIStatusError as error:
            raise ServerError(error.status_code, error.body, error.response.headers) from None
        except self._sdk.APIConnectionError:
            raise TransientError(f"The connection to {host} failed.") from None
        except Exception:
            # The SDKs do not validate a reply, so a gateway's error page gets this far. So does
            # a stream that breaks, as an error of whichever HTTP library they use.
            raise TransientError(f"{host} sent something that is not a whole reply.") from None

    def _adapt(self, error: ServerError, fields: Fields) -> bool:
        """Change later requests as `error` asks. Returns whether to send this one again."""
        # What a reasoning model takes depends on the model and the effort, so let it say.
        rejected = set(filter(error.rejects, fields.keys() & self._optional_fields))
        self._rejected |= rejected
        return bool(rejected)
