"""Headless Chromium, driven over its DevTools pipe with real clicks and keys. No port is opened."""

import base64
import json
import os
import select
import subprocess

from tests.helpers import wait_until

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9, "/": 191}


class Browser:
    def __init__(self, program, profile):
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        # Chromium wants the pipe on descriptors 3 and 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self.process = subprocess.Popen(
            [*shell, program, *FLAGS, *as_root, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.events, self._unread, self._sent, self._session = [], b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1280, 800)

    def call(self, method, **params):
        self._sent += 1
        request = {"id": self._sent, "method": method, "params": params, **self._session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self._sent:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium does not answer"
            chunk = self.process.stdout.read(1 << 20)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def open(self, file):
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        wait_until(lambda: self.value("1") and self.seen("Page.loadEventFired"))

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def complaints(self):
        """Script errors, dialogs, and whatever the content policy blocked."""
        self.value("1")
        methods = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")
        return [found for method in methods for found in self.seen(method)]

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent.trim()"):
        """For each matching element that is shown."""
        shown = f"[...document.querySelectorAll({json.dumps(selector)})].filter(e => e.checkVisibility())"
        return self.value(f"{shown}.map(e => {expression})")

    def click(self, selector, text=None):
        x, y = self.value(f"""{{
            const e = [...document.querySelectorAll({json.dumps(selector)})]
                .find(e => [null, e.textContent.trim()].includes({json.dumps(text)}));
            e.scrollIntoView({{block: "center", inline: "center"}});
            const box = e.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2]
        }}""")
        self._settle()
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self._settle()

    def press(self, key):
        named = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "", **named)
        self.call("Input.dispatchKeyEvent", type="keyUp", **named)
        self._settle()

    def type(self, text):
        self.call("Input.insertText", text=text)

    def screenshot(self, file, height=None):
        width, whole = self.value("[innerWidth, document.documentElement.scrollHeight]")
        clip = {"x": 0, "y": 0, "width": width, "height": height or whole, "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        file.write_bytes(base64.b64decode(shot["data"]))

    def close(self):
        self.process.stdin.close()  # It ends when its pipe does.
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def _settle(self):
        self.value("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
