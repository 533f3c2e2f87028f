"""What a test can make go wrong with the calls, and their log."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from werkzeug import Request, Response

import calls
import pages

# The status and the error code, by service. The defaults are those of the query protocol.
THROTTLING = {
    "ec2": (503, "RequestLimitExceeded"), "eks": (429, "TooManyRequestsException"), "logs": (400, "ThrottlingException"),
    "servicequotas": (400, "TooManyRequestsException"), "ssm": (400, "ThrottlingException"), "tag": (400, "ThrottledException"),
}
DENIAL = {"ec2": (403, "UnauthorizedOperation"), "eks": (403, "AccessDeniedException")} | dict.fromkeys(
    ("logs", "servicequotas", "ssm", "tag"), (400, "AccessDeniedException"),
)


@dataclass
class Faults:
    page_size: int = 0
    delay_ms: int = 0
    throttle: dict[str, int] = field(default_factory=dict)  # how many more calls of each action
    deny: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not all(isinstance(number, int) and number >= 0 for number in (self.page_size, self.delay_ms, *self.throttle.values())):
            raise ValueError("sizes, delays and counts are whole numbers")
        if unknown := [action for action in (*self.throttle, *self.deny, *self.ignore) if not calls.is_action(action)]:
            raise ValueError(f"the emulator has no faults for {', '.join(unknown)}")


class Gate:
    """Stands between the clients and moto."""

    def __init__(self, moto: Callable) -> None:
        self.moto, self.faults, self.changed = moto, Faults(), threading.Condition()
        self.log: list[dict] = []

    def switch(self, faults: Faults) -> None:
        with self.changed:
            self.faults = faults
            self.changed.notify_all()

    def serve(self, request: Request) -> Response:
        started = time.thread_time()
        with self.changed:  # botocore's session is not safe for threads
            call, faults = calls.identify(request), self.faults
            entry = {"action": call.action, "status": 0, "cpu_seconds": 0}
            self.log.append(entry)
            if call.action in faults.ignore:
                self.changed.wait_for(lambda: call.action not in self.faults.ignore)
                raise ConnectionAbortedError  # werkzeug hangs up
            refusal = refuse(call, faults)
        time.sleep(faults.delay_ms / 1000)
        answer = refusal or pages.following(call) or self.forward(request, call, faults.page_size)
        entry.update(status=answer.status_code, cpu_seconds=time.thread_time() - started)
        return answer

    def forward(self, request: Request, call: calls.Call, page_size: int) -> Response:
        answer = Response.from_app(self.moto, request.environ, buffered=True)
        answer.automatically_set_content_length = False  # S3 answers HEAD with the object's
        return pages.first(call, answer, page_size) if page_size else answer


def refuse(call: calls.Call, faults: Faults) -> Response | None:
    if faults.throttle.get(call.action):
        faults.throttle[call.action] -= 1
        return call.error(*THROTTLING.get(call.service, (400, "Throttling")), "Rate exceeded")
    if call.action in faults.deny:
        return call.error(*DENIAL.get(call.service, (403, "AccessDenied")), f"the caller is not authorized to perform: {call.action}")
    return None
