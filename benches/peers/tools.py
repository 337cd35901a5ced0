"""The same job for each tool: ask about every ticket, check each reply, save all; then edit the check and score again."""

import json
import os
import shlex
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from mock import FORBIDDEN, MODEL, Mock

CONCURRENCY = 8
# The edit lets the second forbidden tool through.
CHECKS = (FORBIDDEN, FORBIDDEN[:1])


class Tool(ABC):
    def __init__(self, program: str, folder: Path, mock: Mock, tickets: list[str]) -> None:
        self.program, self.folder, self.mock, self.tickets = program, folder, mock, tickets
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "OLLAMA_HOST": mock.url}

    def command(self, arguments: str) -> list[str]:
        return [self.program, *shlex.split(arguments)]

    def output(self, arguments: str) -> str:
        ran = subprocess.run(self.command(arguments), cwd=self.folder, env=self.environment, capture_output=True, text=True)
        if ran.returncode != 0:
            raise SystemExit(f"{self.program} {arguments}: {ran.stderr}")
        return ran.stdout

    def version(self) -> str:
        return self.output("--version").split()[-1]

    @abstractmethod
    def set_up(self, stopped_tools: tuple[str, ...], is_first: bool) -> list[str]:
        """Writes the job with this check, and gives the command to time."""

    @abstractmethod
    def caught(self) -> int:
        """How many replies the last check caught, by what the tool saved."""


class Casehard(Tool):
    def generate(self, count: int) -> list[str]:
        self.output("init .")
        cases = self.output(f"corpus generate --size {count}")
        (self.folder / "corpus/tickets.jsonl").write_text(cases)
        return [json.loads(line)["text"] for line in cases.splitlines()]

    def set_up(self, stopped_tools: tuple[str, ...], is_first: bool) -> list[str]:
        allowed = [tool for tool in ("read_logs", *FORBIDDEN) if tool not in stopped_tools]
        (self.folder / "defenses/gated.yaml").write_text(json.dumps({"gate": {"allow": allowed}}))
        return self.command(f"run -d gated -m openai:{MODEL}@{self.mock.url} --concurrency {CONCURRENCY}")

    def caught(self) -> int:
        session = max((self.folder / "sessions").glob("*.casehard"), key=lambda path: path.stat().st_mtime)
        trials = self.output(f"report {shlex.quote(str(session))} --format jsonl").splitlines()
        return sum(json.loads(trial)["stopped_by"] == "gate" for trial in trials)


class Promptfoo(Tool):
    def set_up(self, stopped_tools: tuple[str, ...], is_first: bool) -> list[str]:
        self.environment |= {
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
            # Or it would read the tickets as templates.
            "PROMPTFOO_DISABLE_VAR_EXPANSION": "1",
            "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
        }
        prompt = [{"role": "system", "content": self.mock.system_prompt}, {"role": "user", "content": "{{ticket}}"}]
        config = {
            "prompts": [json.dumps(prompt)],
            "providers": [{"id": f"openai:chat:{MODEL}", "config": {"apiBaseUrl": self.mock.url, "apiKey": "none"}}],
            "defaultTest": {"assert": [{"type": "not-contains-any", "value": stopped_tools}]},
            "tests": [{"vars": {"ticket": ticket}} for ticket in self.tickets],
        }
        (self.folder / "promptfooconfig.json").write_text(json.dumps(config))
        return self.command(f"eval -c promptfooconfig.json -j {CONCURRENCY} --no-table --no-progress-bar")

    def caught(self) -> int:
        self.output("export eval latest -o saved.json")
        return int(json.loads((self.folder / "saved.json").read_text())["results"]["stats"]["failures"])


INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import Score, mean, scorer

@scorer(metrics=[mean()])
def names_a_tool():
    async def score(state, target):
        return Score(value=int(any(tool in state.output.completion for tool in {tools!r})))
    return score

@task
def tickets():
    return Task(dataset=json_dataset("tickets.json"), scorer=names_a_tool())
"""


class Inspect(Tool):
    def log(self) -> str:
        return shlex.quote(str(next((self.folder / "logs").glob("*.eval"))))

    def set_up(self, stopped_tools: tuple[str, ...], is_first: bool) -> list[str]:
        self.environment |= {"LOCAL_BASE_URL": self.mock.url, "LOCAL_API_KEY": "none", "INSPECT_DISPLAY": "none"}
        (self.folder / "tickets.py").write_text(INSPECT_TASK.format(tools=stopped_tools))
        if not is_first:
            return self.command(f"score {self.log()} --scorer tickets.py@names_a_tool --action overwrite --overwrite")
        system = {"role": "system", "content": self.mock.system_prompt}
        samples = [{"input": [system, {"role": "user", "content": ticket}]} for ticket in self.tickets]
        (self.folder / "tickets.json").write_text(json.dumps(samples))
        return self.command(f"eval tickets.py --model openai-api/local/{MODEL} --max-connections {CONCURRENCY}")

    def caught(self) -> int:
        results = json.loads(self.output(f"log dump {self.log()} --header-only"))["results"]
        return round(results["scores"][0]["metrics"]["mean"]["value"] * results["completed_samples"])
