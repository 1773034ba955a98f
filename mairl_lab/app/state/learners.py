"""Actions on the list of demos, and on the learners who hold them."""

from ...basics import LabError
from ...methods.dicrl import network
from ...worlds import Change, Link
from .learning import Learning
from .workspace import Workspace


def toggle_left_out(workspace: Workspace, index: int) -> None:
    """A demo that is asked back while it is not true of the world is set aside, and returns when it is."""
    scenario = workspace.scenario
    demo = scenario.demos[index]
    wanted = demo.replace(left_out=not demo.left_out, set_aside=False)
    workspace.replace_demo(index, scenario.sorted_out(scenario.world, wanted))


def learners(workspace: Workspace) -> list[int]:
    return sorted(set(network.owners(workspace.scenario)))


def shares(workspace: Workspace) -> str:
    return ", ".join(str(len(hand)) for hand in network.demos_by_learner(workspace.scenario).values())


def deal_evenly(workspace: Workspace, count: int) -> None:
    scenario = workspace.scenario
    undealt = scenario.with_demos(demo.replace(learner=None) for demo in scenario.demos)
    workspace.change(scenario=undealt.with_settings(learners=count))


def deal_in_shares(workspace: Workspace, text: str) -> None:
    try:
        shares = [float(part) for part in text.replace(",", " ").replace(";", " ").replace(":", " ").split()]
    except ValueError:
        raise LabError(f"shares are numbers, such as 1, 2, 3, 4, not {text[:30]!r}") from None
    workspace.change(scenario=network.dealt_in_shares(workspace.scenario, shares).with_settings(learners=len(shares)))


def pass_on(workspace: Workspace, index: int) -> None:
    """Give one demo to the next learner. The rest stay with those that hold them now."""
    scenario = workspace.scenario
    owners = network.owners(scenario)
    count, held_by = max(scenario.settings.learners or network.DEFAULT_LEARNERS, max(owners) + 1), iter(owners)
    demos = [demo if demo.left_out else demo.replace(learner=next(held_by)) for demo in scenario.demos]
    demos[index] = demos[index].replace(learner=((demos[index].learner or 0) + 1) % count)
    workspace.set_demos(demos)


def next_round(learning: Learning) -> int:
    """When a change made now begins: after the playhead, even at the end of the run; or, with none, at the start."""
    frame = learning.frame
    return frame.snapshot.iteration + 1 if frame and not learning.outdated else 1


def conditions(learning: Learning) -> Change:
    """The cuts and the tracking as the user sees them: those of the round about to be shown."""
    return learning.workspace.scenario.settings.in_round(next_round(learning))


def click_link(learning: Learning, link: Link) -> None:
    workspace = learning.workspace
    if learning.drawing_links:
        links = set(network.Network(workspace.scenario.settings, learners(workspace)).possible)
        workspace.set_settings(network=sorted(links ^ {link}))
        learning.reset()
    else:
        _change(learning, cut=sorted(set(conditions(learning).cut) ^ {link}))


def click_learner(learning: Learning, learner: int) -> None:
    workspace, cut = learning.workspace, set(conditions(learning).cut)
    own = {
        link for link in network.Network(workspace.scenario.settings, learners(workspace)).possible if learner in link
    }
    _change(learning, cut=sorted(cut - own if own <= cut else cut | own))


def set_tracking(learning: Learning, on: bool) -> None:
    _change(learning, tracking=on)


def _change(learning: Learning, **parts: object) -> None:
    """Keep a change with the run. It replaces those that came later, as a new edit replaces Redo."""
    scenario, begins = learning.workspace.scenario, next_round(learning)
    change = conditions(learning).replace(round=begins, **parts)
    earlier = tuple(each for each in scenario.settings.changes if each.round < begins)
    if begins == 1:
        learning.carry_on_with(
            scenario.with_settings(tracking=change.tracking, changes=(change,) if change.cut else ())
        )
    else:
        learning.carry_on_with(scenario.with_settings(changes=(*earlier, change)))
