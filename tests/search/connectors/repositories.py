"""Real repositories, made and served by the `git` program."""

import base64
import os
import subprocess

ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Repo:
    def __init__(self, root, files=None, object_format="sha1"):
        self.root, self.protocol, self.password = root, "version=2", ""
        self.requests = []  # the credentials and the body of each
        root.mkdir(parents=True)
        self.git("init", "-b", "trunk", f"--object-format={object_format}")
        self.git("config", "uploadpack.allowFilter", "true")
        if files:
            self.commit(files)

    def git(self, *arguments, data=b"", **environment):
        command = ["git", "-c", "user.name=Tess", "-c", "user.email=tess@example.com", *arguments]
        done = subprocess.run(command, cwd=self.root, input=data, env=ENVIRONMENT | environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def id_of(self, revision):
        return self.git("rev-parse", revision).decode().strip()

    def commit(self, files):
        """None deletes a file."""
        for name, content in files.items():
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")

    def serve(self, site, path="/team/handbook.git"):
        site.pages[f"{path}/info/refs?service=git-upload-pack"] = site.pages[f"{path}/git-upload-pack"] = self._answer
        return site.url + path

    def _answer(self, request):
        credentials = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        self.requests.append((credentials, request.body))
        if self.password and credentials.partition(":")[2] != self.password:
            return 401, {}, ""
        command = ["upload-pack", "--stateless-rpc", *([] if request.body else ["--advertise-refs"]), "."]
        reply = self.git(*command, data=request.body, GIT_PROTOCOL=self.protocol)
        if request.body:
            return 200, {"Content-Type": "application/x-git-upload-pack-result"}, reply
        greeting = b"" if self.protocol == "version=2" else b"001e# service=git-upload-pack\n0000"
        return 200, {"Content-Type": "application/x-git-upload-pack-advertisement"}, greeting + reply

    def take_wanted(self):
        """The ids that clients have asked for since the last call."""
        bodies, self.requests = [body for _, body in self.requests], []
        return {line.split()[1].decode() for body in bodies for line in body.splitlines() if b"want " in line}
