import sys
from argparse import ArgumentParser
from typing import Any

import psutil
from django.core.management import BaseCommand
from rich.progress import Progress

from search.management.terminal import stderr
from search.messages import Problem
from whetstone.llama import files, installing
from whetstone.llama.files import ModelFile, in_words
from whetstone.runtime.console import say


class Command(BaseCommand):
    help = "Install a language model on this machine, and connect it. It then writes the answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "name",
            nargs="?",
            default=files.DEFAULT,
            help=f"a GGUF chat model: OWNER/REPOSITORY/FILE on Hugging Face, or a path (default: {files.DEFAULT})",
        )
        parser.add_argument("--yes", action="store_true", help="do not ask before the download")

    def handle(self, *, name: str, yes: bool, **options: Any) -> None:
        installing.require_changeable()
        file = ModelFile.named(name)
        say(f"{file.name} is {in_words(file.size)}, and llama.cpp about {in_words(files.PROGRAM_BYTES)} more.")
        memory = in_words(psutil.virtual_memory().total)
        say(f"While in use it takes about {in_words(file.memory)} of memory. This machine has {memory}.")
        if not yes and sys.stdin.isatty() and input("Install it? [Y/n] ").strip().lower() not in ("", "y", "yes"):
            raise Problem("Nothing was installed.")
        bar = Progress(console=stderr, transient=True)
        task = bar.add_task("Downloading the model", total=100)

        def watch(status: installing.Status) -> None:
            if status.step == "model" and stderr.is_terminal:
                bar.start()
                bar.update(task, completed=status.percent)
            elif status.step == "model" and status.percent % 10 == 0:
                say(f"Downloading the model: {status.percent}%")
            elif status.step == "test":
                bar.stop()
                say("Trying the model...")

        try:
            installing.install(file, watch)
        finally:
            bar.stop()
        self.stdout.write("The model is connected, and now writes the answers. Try `whetstone ask`.")
