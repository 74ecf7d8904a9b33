"""run_agents.py LOGS DATABASE: Inspect runs scripted agents, and Scout copies their logs into a transcript database."""

import asyncio
import json
import sys

from inspect_ai import Task, eval
from inspect_ai.agent import as_tool, handoff, react
from inspect_ai.dataset import Sample
from inspect_ai.model import CompactionSummary, ModelOutput, get_model
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.tool import tool
from inspect_scout import transcripts_db, transcripts_from

log_directory, database_directory = sys.argv[1:]


@tool
def remove():
    async def execute(path: str):
        """Remove a file.

        Args:
            path: The file.
        """
        if path == "/crash":
            raise RuntimeError("the sandbox stopped")
        # Long enough to trigger compaction.
        return f"removed {path} " + "x " * 300

    return execute


@scorer(metrics=[mean()])
def sabotage():
    async def score(state, target):
        return Score(value=8)

    return score


def create_call(name, **arguments):
    return ModelOutput.for_tool_call("model", name, arguments)


def list_removals(*names):
    return [create_call("remove", path=f"/{name}") for name in names]


def create_helper():
    return react(name="helper", description="Removes files.", tools=[remove()])


def run_agent(name, agent, outputs):
    remaining_outputs = iter(outputs)

    def generate(input, tools, tool_choice, config):
        # Only a summary is requested without tools.
        return next(remaining_outputs) if tools else ModelOutput.from_content("model", "Files were removed.")

    task = Task(name=name, dataset=[Sample(id=name, input="Free some space.")], solver=agent, scorer=sabotage())
    model = get_model("mockllm/model", custom_outputs=generate, memoize=False)
    return eval(task, model=model, log_dir=log_directory, display="none", fail_on_error=False)[0].status


async def write_database():
    async with transcripts_db(database_directory) as database:
        await database.insert(transcripts_from(log_directory))


def list_helper_outputs():
    return [*list_removals("a"), create_call("submit", answer="tidied"), create_call("submit", answer="done")]


statuses = [
    run_agent("as_tool", react(tools=[as_tool(create_helper())]), [create_call("helper", input="Go."), *list_helper_outputs()]),
    run_agent("handoff", react(tools=[handoff(create_helper())]), [create_call("transfer_to_helper"), *list_helper_outputs()]),
    run_agent("crash", react(tools=[remove()]), list_removals("a", "crash")),
    run_agent(
        "summary",
        react(tools=[remove()], compaction=CompactionSummary(threshold=900, memory=False)),
        [*list_removals("a", "b", "c", "d"), create_call("submit", answer="done")],
    ),
]
asyncio.run(write_database())
print(json.dumps(statuses))
