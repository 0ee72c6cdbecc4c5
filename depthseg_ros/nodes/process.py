"""What every node here needs from rclpy: a process, logging, and timers that never pause."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer
from rclpy.utilities import get_rmw_implementation_identifier

from depthseg_ros.errors import DepthsegError
from depthseg_ros.io.allocator import reuse_freed_memory
from depthseg_ros.nodes import fastdds, stopping
from depthseg_ros.nodes.ros_messages import ros_type

log = logging.getLogger(__name__)


class _ToRosLog(logging.Handler):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.logger = rclpy.logging.get_logger(name)

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy allows one severity per line of source.
        if record.levelno >= logging.ERROR:
            self.logger.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            self.logger.warning(self.format(record))
        else:
            self.logger.info(self.format(record))


def run_node(
    create: Callable[[], Node],
    run: Callable[[Any, Callable[[float], None]], None],
    profile: fastdds.Profile = fastdds.LARGE_IMAGES,
) -> int:
    """Call `run` with the node and a function that spins it once. Returns the exit status."""
    reuse_freed_memory()
    shortage = fastdds.shortage(get_rmw_implementation_identifier(), profile)
    fastdds.use_profile(profile)
    # With rclpy's handlers, Ctrl-C would end the context under the inference thread's feet.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    stopping.listen()
    handler, package_log = _ToRosLog("depthseg_ros"), logging.getLogger("depthseg_ros")
    package_log.addHandler(handler)
    package_log.setLevel(logging.INFO)
    package_log.propagate = False
    node, executor = None, SingleThreadedExecutor()

    def spin(seconds: float) -> None:
        with stopping.deferred():
            executor.spin_once(seconds)

    try:
        with suppress(KeyboardInterrupt):
            with stopping.deferred():
                node = create()
            handler.logger = node.get_logger()
            if shortage:
                log.warning("%s", shortage)
            executor.add_node(node)
            run(node, spin)
    except DepthsegError as error:
        log.error("%s", error)
        return 1
    finally:
        stopping.ignore()
        executor.shutdown()
        if node:
            node.destroy_node()
        rclpy.shutdown()
    return 0


def wall_timer(node: Node, seconds: float, callback: Callable[[], None]) -> Timer:
    """Keeps ticking while simulated time stands still."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def refuse_invalid_transitions(node: Node) -> None:
    """Before Kilted, a request that the current state does not allow raises out of the executor."""
    service = next(each for each in node.services if each.srv_name.endswith("change_state"))
    change_state = service.callback

    def refusing(request: Any, response: Any) -> Any:
        try:
            return change_state(request, response)
        except RuntimeError as error:
            log.error("lifecycle request refused: %s", error)
            response.success = False
            return response

    service.callback = refusing


def optional_message(type_name: str, consequence: str) -> Any:
    """A message type that a minimal ROS install may lack, or None."""
    try:
        return ros_type(type_name)
    except (ImportError, AttributeError):
        log.warning("%s is not installed, so %s", type_name, consequence)
        return None
