"""The record of a dialogue, and its readable form."""

from typing import NamedTuple

from .acts import Act, Hypotheses, format_items
from .goals import Goal


class Exchange(NamedTuple):
    """A system act and its answer. The last act may go unanswered, or its answer unheard."""

    system_act: Act
    user_act: Act | None
    heard: Hypotheses


def format_transcript(first: Goal, exchanges: list[Exchange], last: Goal, outcome: str) -> str:
    lines = [f"Goal: {_format_goal(first)}"]
    for turn, (system_act, user_act, heard) in enumerate(exchanges):
        lines.append(f"{turn:2} System: {system_act}")
        if user_act:
            lines.append(f"   User:   {user_act}")
        if heard:
            best, score = max(heard, key=lambda hypothesis: hypothesis[1])
            if best != user_act:
                lines.append(f"   Heard:  {best} [{score:.2f}]")
    if last != first:
        lines.append(f"Goal now: {_format_goal(last)}")
    return "\n".join([*lines, f"Outcome: {outcome}"])


def _format_goal(goal: Goal) -> str:
    constraints, requests = tuple(goal.constraints.items()), tuple(goal.requests.items())
    return f"{format_items(constraints)}; wants to know {format_items(requests)}"
