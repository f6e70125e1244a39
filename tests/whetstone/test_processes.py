import socket
import subprocess
import sys

import psutil
import pytest

from whetstone.runtime import processes

# The main thread ends first, as it may when a large process is killed.
LINGERING = """
import ctypes, socket, sys, threading, time
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
threading.Thread(target=time.sleep, args=[60]).start()
ctypes.CDLL(None).pthread_exit(None)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux calls such a process a zombie.")
def test_a_process_lives_until_its_last_thread_has_ended(free_port, eventually):
    with subprocess.Popen([sys.executable, "-c", LINGERING, str(free_port)]) as child:
        process = psutil.Process(child.pid)
        try:
            eventually(lambda: process.status() == psutil.STATUS_ZOMBIE, "the main thread to end")
            assert processes.is_alive(process)
        finally:
            processes.kill([process])
        assert not processes.is_alive(process)  # though nothing has reaped it
        socket.create_server(("127.0.0.1", free_port)).close()
