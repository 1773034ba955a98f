"""The named features: what can befall an agent in a step. Tables, sampling, Nash pay and PettingZoo all ask here."""

from ...basics import Flags, Ints, inlined

EVENTS = {"bump": "each collision", "near": "each step beside another agent"}
NAMED = {"step": "each step", **EVENTS}
"""What each named weight is paid for, in the order in which they follow an agent's table of weights."""
BUMP = list(EVENTS).index("bump")


@inlined
def events(agent: int, there: Ints, bumped: Flags, goals: Ints, positions: Ints) -> tuple[bool, ...]:
    """Whether each of EVENTS befalls `agent`, in a step that leaves the agents on the floor cells numbered `there`.

    `there`, `bumped` and `goals` have an entry for each agent. `positions[c]` is the row and the column of cell c.
    """
    own, near = there[agent], False
    for n in range(len(there)):
        apart = abs(positions[there[n], 0] - positions[own, 0]) + abs(positions[there[n], 1] - positions[own, 1])
        near |= apart == 1 and there[n] != goals[n]
    return bumped[agent], near and own != goals[agent]


@inlined
def event_bits(agent: int, there: Ints, bumped: Flags, goals: Ints, positions: Ints) -> int:
    """`events` as one number, with bit i for the i-th."""
    bits = 0
    for bit, happened in enumerate(events(agent, there, bumped, goals, positions)):
        bits |= happened << bit
    return bits
