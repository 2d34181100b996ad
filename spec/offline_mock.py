"""Runs a shell command beside a web server on loopback, and prints how many connections that got.

MOCK in the command's environment is the server's address. It is also the proxy for every other one.
"""

import os
import socketserver
import subprocess
import sys
import threading

connections = []


class Handler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        connections.append(self.client_address)
        self.wfile.write(b"HTTP/1.0 404 Not Found\r\n\r\n")


server = socketserver.TCPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
address = f"http://127.0.0.1:{server.server_address[1]}"
settings = {name: address for name in ("MOCK", "PROJ_NETWORK_ENDPOINT", "http_proxy", "https_proxy", "all_proxy")}
done = subprocess.run(sys.argv[1], shell=True, check=False, env=os.environ | settings | {"no_proxy": "127.0.0.1"})
print(len(connections), "connections")
sys.exit(done.returncode)
