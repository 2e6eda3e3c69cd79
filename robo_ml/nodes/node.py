"""The lifecycle node that runs any one pipeline: convert, call, publish."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool, Trigger

from robo_ml.errors import InputError
from robo_ml.messages.wiring import Wiring
from robo_ml.nodes import parameters
from robo_ml.nodes.running import Running

TICK = 0.5  # seconds between looks at the graph, the diagnostics and the save timer


class PipelineNode(LifecycleNode):
    """Configuring loads the state and advertises; activating subscribes; cleaning up saves."""

    def __init__(self, wiring: Wiring, **options: Any) -> None:
        super().__init__(wiring.node, automatically_declare_parameters_from_overrides=True, **options)
        self._wiring = wiring
        self.running: Running | None = None
        self.failure = ""
        """Why the last transition failed."""
        self._settings, self._misspelt = parameters.declare(self, wiring.settings())
        self.add_on_set_parameters_callback(self._on_parameters)
        self.create_timer(TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        for name, action in {"save": Running.save, "reset": Running.reset, "rollback": Running.roll_back}.items():
            self.create_service(Trigger, f"~/{name}", partial(self._on_trigger, action))
        self.create_service(SetBool, "~/freeze", self._on_freeze)

    def start(self) -> None:
        """Go straight to active: Nav2's lifecycle manager cannot do it, as it expects a bond."""
        if (
            self.trigger_configure() != TransitionCallbackReturn.SUCCESS
            or self.trigger_activate() != TransitionCallbackReturn.SUCCESS
        ):
            raise InputError(f"{self.get_name()} cannot start: {self.failure}")

    def stop(self) -> None:
        running, self.running = self.running, None
        if running is not None:
            running.close()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._configure)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(lambda: self._configured().activate())

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(lambda: self._configured().deactivate())

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self.stop)

    on_shutdown = on_cleanup

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        """rclpy swallows an exception in a transition, so log it here."""
        try:
            step()
        except Exception as error:
            self.failure = str(error) or repr(error)
            self.get_logger().error(self.failure)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _configure(self) -> None:
        self.running = Running(self, self._wiring, self._settings, self._misspelt)

    def _configured(self) -> Running:
        if self.running is None:
            raise InputError("the node is not configured")
        return self.running

    def _tick(self) -> None:
        if self.running is not None:
            self.running.tick()

    def _on_parameters(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            settings = parameters.changed(self._settings, changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if self.running is not None:
            for name, spec in settings.specs().items():
                if not spec.live and getattr(settings, name) != getattr(self._settings, name):
                    reason = f"'{name}' cannot change while running: deactivate and clean up the node first"
                    return SetParametersResult(successful=False, reason=reason)
            self.running.change(settings)
        self._settings = settings
        return SetParametersResult(successful=True)

    def _on_trigger(self, action: Callable[[Running], str], _: Any, response: Any) -> Any:
        try:
            response.message, response.success = action(self._configured()), True
        except InputError as error:
            response.message = str(error)
        return response

    def _on_freeze(self, request: Any, response: Any) -> Any:
        response.success = self.set_parameters([Parameter("freeze", value=request.data)])[0].successful
        response.message = "learning is frozen" if request.data else "learning is on"
        return response
